"""The fusion methods by name."""

from visavis.fusion.base import Fusion
from visavis.fusion.baselines import ClassicalSvm, LogisticFusion, SumRule
from visavis.fusion.monotone import MonotoneFusion
from visavis.fusion.ratios import KernelRatioProduct, KernelRatioSvm, LogRatioSvm, RatioProduct, RatioSvm

DEFAULT_METHOD = "monotone"
METHODS: dict[str, type[Fusion]] = {
    "sum": SumRule,
    "plr": RatioProduct,
    "plr-kde": KernelRatioProduct,
    "svm": ClassicalSvm,
    "logistic": LogisticFusion,
    "lr-svm": RatioSvm,
    "lr-svm-log": LogRatioSvm,
    "lr-svm-kde": KernelRatioSvm,
    DEFAULT_METHOD: MonotoneFusion,
}
