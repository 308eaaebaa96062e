"""What is live, how old its prices are, how the last night went and how past forecasts fared."""

import json
from dataclasses import asdict
from typing import Any

from kalbhav.release.track_record import overall_record
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.state import schema
from kalbhav.state.database import Database


def status(home: Home) -> dict[str, Any]:
    """Plain JSON values. It is fit for the public: the night's report, which names paths and causes, is not in it."""
    database = Database(home)
    release, run = database.newest(schema.releases), database.newest(schema.runs)
    if release:
        del release["number"]
        release["age_days"] = (clock.today() - release["newest_quote"]).days
    document = {
        "release": release,
        "last_run": run and {name: run[name] for name in ("started_at", "finished_at", "outcome", "step")},
        "track_record": [asdict(score) for score in overall_record(home)],
    }
    return json.loads(json.dumps(document, default=lambda moment: moment.isoformat()))
