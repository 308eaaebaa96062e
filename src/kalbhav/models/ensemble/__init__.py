from kalbhav.models.ensemble.blend import Ensemble

__all__ = ["Ensemble"]
