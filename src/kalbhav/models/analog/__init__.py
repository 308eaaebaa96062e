from kalbhav.models.analog.model import Analog

__all__ = ["Analog"]
