"""Write the seasonal record that ships with kalbhav, from the prices in a home folder.

usage: python scripts/make_season_record.py HOME

docs/season.md says which prices the shipped one rests on.
"""

import sys
from datetime import date
from pathlib import Path

from kalbhav.archive import Archive
from kalbhav.models.season.record import SHIPPED
from kalbhav.models.season.training import make_record, weekly_by_staple
from kalbhav.runtime.home import Home

# MandiBench's first origin. Later prices would bar the record from that year.
BEFORE = date(2025, 6, 1)


def main(folder):
    archive = Archive(Home.at(Path(folder)))
    if archive.simulated:
        sys.exit("The record must rest on real prices.")
    record = make_record(weekly_by_staple(archive.history(min(archive.default_origin(), BEFORE))))
    record.save(SHIPPED)
    print(f"Wrote {len(record.levels)} crops and {len(record.fits)} fits, up to {record.last_day}, to {SHIPPED}.")


if __name__ == "__main__":
    main(sys.argv[1])
