"""Everything that the advice can say, as codes, so that it can be said in any language. `english` has the sentences."""

from enum import StrEnum, auto


class Action(StrEnum):
    SELL_NOW = auto()
    TAKE_OFFER = auto()
    HOLD = auto()
    TRAVEL = auto()
    HOLD_AND_TRAVEL = auto()
    SPLIT = auto()


class Verdict(StrEnum):
    """Why a plan was or was not advised."""

    ADVISED = auto()
    GAINS_LESS = auto()
    GAIN_TOO_SMALL = auto()
    TOO_LIKELY_WORSE = auto()
    BAD_CASE_TOO_LARGE = auto()
    NOT_BACKED_BY_CASES = auto()
    TOO_LATE_FOR_CASH = auto()
    # These rule a market out before any plan for it is valued.
    UNLIKE_VARIETY = auto()
    UNLIKE_GRADE = auto()
    NOT_TRADING = auto()
    TOO_LITTLE_HISTORY = auto()
    PRICE_FROZEN = auto()
    MARKET_TOO_SMALL = auto()


class Item(StrEnum):
    """A line of a receipt."""

    SALE = auto()
    REST_SALE = auto()  # of the part of a split lot that is sold now
    OFFER = auto()
    USUAL_PREMIUM = auto()
    LOSS = auto()
    COMMISSION = auto()
    HANDLING = auto()
    STORAGE = auto()
    FREIGHT = auto()
    SHUT_MARKET = auto()
    ALLOWANCE = auto()


class Offer(StrEnum):
    """The verdict on an offer in hand."""

    TAKE_IT = auto()
    TAKE_IT_FOR_PART = auto()
    REFUSE_IT = auto()


class Compared(StrEnum):
    """What the advised plan was weighed against."""

    LATER_DAYS = auto()
    NO_LATER_DAY = auto()
    OTHER_MARKETS = auto()
    NO_OTHER_MARKET = auto()


class Default(StrEnum):
    """A figure that the user did not give."""

    AMBIENT_STORAGE = auto()
    ROOM_TEMPERATURE = auto()
    DAILY_FEE = auto()
    FLAT_FEE = auto()
    FRESH_PRODUCE = auto()
    STORAGE_LIFE = auto()
    MEASURED_LOSS = auto()
    ASSUMED_LOSS = auto()
    WAITING_LOSS = auto()
    NO_CASH_DAY = auto()
    AT_THE_MARKET = auto()
    RADIUS = auto()
    FREIGHT = auto()
    ROAD_DISTANCE = auto()
    MARKET_HOURS = auto()
    MARKET_SHARE = auto()
    COMMISSION = auto()
    RISK = auto()
    CLEAR_GAIN = auto()
    EQUAL_SPACE = auto()


class Caution(StrEnum):
    SIMULATED = auto()
    OLD_FORECAST = auto()
    NO_EVIDENCE = auto()
    OTHER_MODELS_CASES = auto()
    ESTIMATED_PRICE = auto()
    RETAIL_MARKET = auto()
    STALE_QUOTE = auto()
    MAY_BE_SHUT = auto()
    NO_REGULAR_DAY = auto()
    KEEPS_LONGER = auto()
    WRONG_TEMPERATURE = auto()
    NO_STORAGE_FIGURE = auto()
    PAST_ITS_LIFE = auto()
    COLD_KEEPS_LONGER = auto()
    NO_LOCATION = auto()
    RETAIL_LEFT_OUT = auto()
    OTHER_VARIETY = auto()
    CHECK_BEFORE_TRAVEL = auto()
    PAYS_A_PREMIUM = auto()
    PREMIUM_COUNTED = auto()
    DEARER_BUT_UNKNOWN = auto()
    TAKES_LITTLE = auto()
    SIZE_UNKNOWN = auto()
    LARGE_FOR_MARKET = auto()
    FROZEN_QUOTE = auto()
    TOO_LATE_TODAY = auto()
    CASH_LATE = auto()
    ONLY_WAY_IN_TIME = auto()
    DOUBTFUL_QUANTITY = auto()
    DOUBTFUL_OFFER = auto()
    NO_CLEAR_GAIN = auto()
    RISK_LIMITED = auto()
    ROOM_FULL = auto()


class Fault(StrEnum):
    OUT_OF_RANGE = auto()
    CASH_DAY_PAST = auto()
    TEMPERATURE_WITHOUT_COLD = auto()
    UNKNOWN_DISTANCE = auto()
    NO_LOTS = auto()
    TOO_MANY_LOTS = auto()
    NO_WEIGHT = auto()
    NO_MARKET = auto()
    NO_FORECAST = auto()
    UNREADABLE_QUANTITY = auto()
    ONE_QUANTITY = auto()
    PRICED_BY_COUNT = auto()
