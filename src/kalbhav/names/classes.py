"""MandiBench's nine classes of food commodities, for Agmarknet's commodity names. The classes are model-labelled."""

import re

COMMODITY_CLASSES = ("cereal", "pulse", "oilseed", "vegetable", "fruit", "spice", "sugar", "dairy_meat_fish", "top")
_NON_FOOD = "non_food"

# A name is listed without its gloss in brackets, unless the gloss changes its class.
_NAMES = {
    "top": "Tomato; Onion; Potato",
    "cereal": """Bajra; Barley; Barnyard Millet; Beaten Rice; Bejhar; Broken Rice; Browntop Millet; Buckwheat;
        Foxtail Millet; Hybrid Cumbu; Jaee; Jau; Javi; Jowar; Kodo Millet; Kutki; Little Millet; Maida Atta; Maize;
        Millets; Oats; Paddy; Proso Millet; Quinoa; Ragi; Rajgir; Rice; Sabu Dan; Sajje; Same; Soji; T.V. Cumbu; Thinai;
        Wheat; Wheat Atta""",
    "pulse": """Alasande Gram; Arhar; Arhar Dal; Avare Dal; Bengal Gram; Bengal Gram Dal; Big Gram; Black Gram;
        Black Gram Dal; Bullar; Chana; Chennangi; Chennangi Dal; Cowpea; Dal; Dal Mix; Field Bean; Field Pea; Gram;
        Green Gram; Green Gram Dal; Guar Seed; Horse Gram; Kabuli Chana; Karamani; Kidney Beans; Kulthi; Lak; Lentil;
        Masur; Masur Dal; Mataki; Moath Dal; Moong; Other Pulses; Peas(Dry); Rajma; Red Gram; Red gram split; Tur; Urad;
        White Peas""",
    "oilseed": """Castor Seed; Chiaseeds; Coconut; Coconut Oil; Coconut Seed; Copra; Cotton Seed; Flax seeds;
        Gingelly Oil; Ground Nut Oil; Ground Nut Seed; Groundnut; Groundnut pods; Gurellu; Indian Colza; Laha; Linseed;
        Muskmelon Seeds; Mustard; Mustard Oil; Niger Seed; Rapeseed; Raya; Rayee; Safflower; Sesamum; Soyabean; Soybean;
        Sunflower; Sunflower Seed; Taramira; Toria""",
    "vegetable": """Alsandikai; Amaranthus; Amphophalus; Amranthas Red; Ashgourd; Asparagus; Baby Corn; Balekai;
        Banana - Green; Beans; Beetroot; Bhindi; Bitter gourd; Bottle gourd; Brinjal; Broccoli; Bunch Beans; Cabbage;
        Capsicum; Carrot; Cauliflower; Chapparad Avare; Chena; Chhappan Kaddu; Chilly Capsicum; Chow Chow;
        Cluster beans; Colacasia; Coriander(Leaves); Cowpea(Veg); Cucumbar; Cucumber; Delha; Drumstick; Duster Beans;
        Elephant Yam; French Beans; Gram Raw; Green Avare; Green Chilli; Green Peas; Guar; Indian Beans;
        Jackfruit(Green/Raw/Unripe); Jackfruit Seed; Kartali; Knool Khol; Ladies Finger; Leafy Vegetable; Little gourd;
        Long Melon; Lotus Sticks; Mango(Raw-Ripe); Maragensu; Mashrooms; Methi(Leaves); Mint; Mushroom; Okra;
        Onion Green; Other green and fresh vegetables; Papaya(Raw); Pea Pod; Peas; Peas cod; Peas Wet; Pegeon Pea;
        Pointed gourd; Pumpkin; Raddish; Radish; Rat Tail Radish; Ridge Gourd; Ridgeguard; Round gourd; Sahjan Leaf;
        Season Leaves; Seemebadnekai; Sem; Snakeguard; Snake gourd; Spinach; Spiny Gourd; Sponge gourd; Squash;
        Surat Beans; Suvarna Gadde; Sweet Corn; Sweet Potato; Sweet Pumpkin; Sweet Saag; Tapioca; Taro; Thogrikai;
        Thondekai; Tinda; Turnip; White Pumpkin; Wild Cucumber; Yam""",
    "fruit": """Almond; Amla; Apple; Apricot; Avocado; Bael; Banana; Ber; Blueberry; Borehannu; Cashew Kernnel;
        Cashewnut; Cashewnuts; Chakotha; Cherry; Chikoos; Chironji; Custard Apple; Dates; Dragon Fruit; Dry Grapes; Fig;
        Galgal; Grapes; Guava; Jack Fruit; Jamun; Karbuja; Khirni; Kinnow; Kiwi Fruit; Lemon; Lime; Litchi; Lukad;
        Makhana; Mango; Marasebu; Mousambi; Orange; Papaya; Passion Fruit; Peach; Pear; Persimon; Pineapple; Plum;
        Pomegranate; Quince; Ramphal; Seetapal; Strawberry; Tender Coconut; Walnut; Water chestnut; Water Melon""",
    "spice": """Ajwan; Asalia; basil; Bay leaf; Black pepper; Cardamom; Cardamoms; Chandrashoor; Chili Red; Cinamon;
        Cloves; Coriander; Coriander seed; Corriander seed; Cumin; Cummin Seed; Curry Leaf; dried mango; Dry Chillies;
        Garlic; Ginger; Mace; mango powder; Methi Seeds; nigella; nigella seeds; Nutmeg; Pepper garbled;
        Pepper ungarbled; poppy seeds; Saffron; Snow Mountain Garlic; Soanf; Soha; Sompu; Suva; Tamarind Fruit;
        Turmeric""",
    "sugar": "Gur; Honey; Jaggery; Khandsari; Rab; Sugar; Sugarcane",
    "dairy_meat_fish": """Butter; buttery; Cock; Duck; Egg; Fish; Ghee; Goat; Hen; Milk; Pigs; Prawn; Ram; She Goat;
        Sheep""",
    # Fibres, fodder, wood, flowers, medicinal plants, stimulants, inedible oilseeds, and draught and dairy animals.
    _NON_FOOD: """Absinthe; Akarkara; Amaltas; Ambady; Ambrette Seed; Antawala; Anthorium; Arecanut; Asgand;
        Ashwagandha; Astera; Baboolphali; Bamboo; Behada; Betal Leaves; Betelnuts; Bhui Amlaya; BOP; Brahmi; Broomstick;
        Bull; Calf; Carnation; Chicory; Chrysanthemum; Coca; Cocoa; Coconut Coir; Coffee; Coleus; Cotton; Cow; Daila;
        Dhaincha; dhawai flowers; Dry Fodder; Firewood; Flowers-Others; Giloy; Gladiolus Cut Flower; Gokhru; Gond;
        Green Fodder; Gudmar; gulli; Harrah; He Buffalo; Heena; Hippe Seed; Honge seed; Isabgul; Jaffri; Jarbara;
        Jasmine; Jute; Kakada; Kalmegh; Kankambra; karanja seeds; Kaunch; Lilly; Lint; liquor turmeric; Lotus; Mahedi;
        Mahua; Mahua Seed; Marget; Marigold; Mentha Oil; Muesli; Muleti; Nagarmotha; Neem Seed; Orchid; Ox;
        Palash flowers; Patti Calcutta; Pundi Seed; Pupadia; Raibel; Rambans; Rose; Rubber; Sanai; She Buffalo; Soapnut;
        spikenard; stevia; Sunhemp; Tamarind Seed; Tea; Tendu Leaves; Tesu Flower; Tobacco; Tube Flower; Tube Rose;
        Tulip; White Muesli; Wood; Wool""",
}


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


_CLASS_OF = {_letters(name): label for label, names in _NAMES.items() for name in names.split(";")}


def _label(name: str) -> str | None:
    return _CLASS_OF.get(_letters(name)) or _CLASS_OF.get(_letters(re.split("[(/]", name)[0]))


def commodity_class(name: str) -> str | None:
    """One of COMMODITY_CLASSES, or None for a commodity that is not food or is not known."""
    label = _label(name)
    return None if label == _NON_FOOD else label


def is_non_food(name: str) -> bool:
    """Whether the commodity is known not to be food, as against not known at all."""
    return _label(name) == _NON_FOOD
