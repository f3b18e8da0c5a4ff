from hcts.model_files import read_model, write_model

__all__ = ["read_model", "write_model"]
