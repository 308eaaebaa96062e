"""Released import paths whose code has moved. Each gives the very module that now holds it."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "archive.aliases": "names.aliases",
    "clock": "runtime.clock",
    "cluster": "runtime.cluster",
    "commodity_classes": "names.classes",
    "errors": "runtime.errors",
    "forecasting.documents": "answers.documents",
    "forecasting.nearness": "places.nearness",
    "gaps": "history.gaps",
    "home": "runtime.home",
    "horizon": "runtime.horizon",
    "limits": "runtime.limits",
    "archive.coordinates": "places.remembered",
    "lookup": "names.lookup",
    "parallel": "runtime.parallel",
    "places.spelling": "names.towns",
    "progress": "runtime.progress",
    "service.spellings": "service.selecting",
    "settings": "runtime.settings",
    "simulator": "sources.simulator",
    "sources.cells": "tables.cells",
    "sources.columns": "tables.columns",
    "sources.containers": "tables.containers",
    "sources.dates": "tables.dates",
    "sources.header": "tables.header",
    "sources.numbers": "tables.numbers",
    "sources.user_table": "tables.user_table",
    "spelling": "names.spelling",
    "stored": "runtime.stored",
    "study.blind_regression": "models.rfnn.blind_regression",
    "study.crops": "models.rfnn.crops",
    "study.imputation": "models.rfnn.imputation",
    "study.rfnn_model": "models.rfnn.model",
    "study.rfnn_training": "models.rfnn.training",
    "study.rfnn_trees": "models.rfnn.trees",
    "study.soft_impute": "models.rfnn.soft_impute",
    "study.steps": "models.rfnn.steps",
    "web.addresses": "answers.addresses",
    "web.catalog": "answers.catalog",
    "web.facts": "answers.facts",
    "web.language": "answers.language",
    "web.language.names": "names.local",
    "web.language.sounds": "names.sounds",
    "web.language.transliteration": "names.transliteration",
    "web.search": "answers.search",
}


def new_path(name: str) -> str | None:
    """Of a module that moved, or that lies in a package that did."""
    package, _, path = name.partition(".")
    if package != __package__:
        return None
    parent, _, leaf = path.rpartition(".")
    if path in MOVED:
        return f"{package}.{MOVED[path]}"
    return f"{package}.{MOVED[parent]}.{leaf}" if parent in MOVED else None


class MovedModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if new_path(name) else None

    def exec_module(self, module: ModuleType) -> None:
        # An import returns whatever stands under its name once the module has run.
        sys.modules[module.__name__] = import_module(str(new_path(module.__name__)))
