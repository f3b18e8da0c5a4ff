import threading

import pytest

from hcts.parallel import Workers


def test_results_come_in_order_and_only_a_little_ahead():
    drawn = []
    with Workers(3) as pool:
        results = pool.map(pow, (drawn.append(n) or n for n in range(100)), pool.share(2))
        assert next(results) == 0 and len(drawn) < 10
        assert list(results) == [n**2 for n in range(1, 100)]


def test_threads_share_the_steps_of_a_task():
    meeting = threading.Barrier(3, timeout=60)
    with Workers(3) as pool:
        first = pool.submit(str, "done")
        task = pool.submit_divisible(lambda run_all, word: (sorted(run_all([meeting.wait] * 3)), word), first)
        assert task.result() == ([0, 1, 2], "done")


def test_an_error_reaches_the_caller_and_leaves_no_threads():
    with pytest.raises(ZeroDivisionError), Workers(2) as pool:
        list(pool.map(lambda n: 1 / n, range(-5, 50)))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("hcts-")]
