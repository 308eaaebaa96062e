"""Agmarknet 2.0's back end: two open endpoints, and closed ones everywhere else."""

import random
from datetime import date

CAPTCHA = (400, {"code": "TOKEN_OR_CAPTCHA_REQUIRED", "message": "Captcha is required"})
LOGIN = (403, {"detail": "Authorization header missing"})
STATES = {"Karnataka": 16, "Keralam": 17, "Maharashtra": 20, "Odisha": 26, "All States": 100006}
COMMODITIES = {"Onion": 23, "Potato": 24, "Tomato": 65, "Spinach": 342, "All Commodities": 100001}
COMMODITIES |= {"Red gram/Arhar/Tur(whole)": 45, "Turmeric": 35, "Jowar(Sorghum)": 5}


def dashboard_row(number, **changes):
    return {
        "mkt_id": number,
        "mkt_name": f"Yard {number} APMC",
        "district_name": "Kolar",
        "state_name": "Karnataka",
        "cmdt_name": "Onion",
        "status": "Reported Markets",
        "modal_price_wt": f"{1500 + number}.50",
        "arrival_qty": f"{number}.25",
        "unit_name_price": "Rs./Quintal",
        "unit_name_arrival": "Metric Tonnes",
    } | changes


class PlayedAgmarknet:
    def __init__(self):
        self.days: dict[date, list[dict]] = {}
        self.status = True  # or "success"
        self.ignores_filters = False
        self.shuffled_calls = 0  # this many more pages are cut from a shuffled order

    def answer(self, request):
        if request.path == "daily-price-arrival/filters" and request.body is None:
            states = [{"state_id": number, "state_name": name} for name, number in STATES.items()]
            crops = [{"cmdt_id": number, "cmdt_name": name} for name, number in COMMODITIES.items()]
            return 200, {"status": True, "message": "", "data": {"state_data": states, "cmdt_data": crops}}
        if request.path != "dashboard-data/":
            return CAPTCHA
        body = request.body
        if body["dashboard"] != "market_details_sp" or body["limit"] > 500 or body["page"] < 1:
            return 400, {"message": "Invalid request"}
        rows = [row for row in self.days.get(date.fromisoformat(body["date"]), []) if self._wanted(row, body)]
        if not rows:
            return 200, {"status": False, "message": "No data found", "data": []}
        if self.shuffled_calls:
            self.shuffled_calls -= 1
            random.Random(self.shuffled_calls).shuffle(rows)
        end = body["page"] * body["limit"]
        paging = {"total_count": len(rows), "total_pages": -(-len(rows) // body["limit"]), "next_page": "broken"}
        return 200, {"status": self.status, "data": {"records": rows[end - body["limit"] : end]}, "pagination": paging}

    def _wanted(self, row, body):
        in_state = "state" not in body or STATES[row["state_name"]] in body["state"]
        of_crop = bool({100001, COMMODITIES[row["cmdt_name"]]} & set(body["commodity"]))
        return self.ignores_filters or (in_state and of_crop)
