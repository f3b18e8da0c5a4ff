"""Reducing thousands of features to a few that stand for the rest."""

from hcts.clustering.columns import ColumnClusters, cluster_columns
from hcts.clustering.distance import mi_distance
from hcts.clustering.pam import Partition, kmedoids
from hcts.clustering.result import Clustering, read_medoids
from hcts.clustering.sigmoid import RobustSigmoid
from hcts.clustering.similarity import similar_features, similar_windows
from hcts.clustering.study import cluster
from hcts.clustering.table import FeatureTable

__all__ = [
    "Clustering",
    "ColumnClusters",
    "FeatureTable",
    "Partition",
    "RobustSigmoid",
    "cluster",
    "cluster_columns",
    "kmedoids",
    "mi_distance",
    "read_medoids",
    "similar_features",
    "similar_windows",
]
