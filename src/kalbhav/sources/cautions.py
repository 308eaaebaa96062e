"""What a caller from Python, who gets the quotes alone, is warned of."""

import warnings

from kalbhav.quotes import MIDPOINT
from kalbhav.sources.options import Options, in_keywords
from kalbhav.sources.report import Report
from kalbhav.sources.usual_prices import doubt_about, judged


def warn(what: str, report: Report, options: Options) -> None:
    cautions = [note for note in report.notes if MIDPOINT in note or " read as " in note or "left out" in note]
    if report.bad_rows:
        cautions.append(f"bad rows left out: {report.bad_count:,} ({report.examples()}).")
    if not options.get("trust_prices"):
        doubt = doubt_about(judged(report.sample), report)
        cautions += [doubt.text] if doubt else []
    for caution in cautions:
        warnings.warn(f"{what}: {in_keywords(caution)}", stacklevel=3)
