"""Invented files. Each holds the same prices, so a case needs only its text and its options."""

# Onion at Banki, Odisha: 1,400 on 17 March 2025 and 1,450 on the 18th. The options of HERE are given.
HERE = "--state Odisha --market Banki --commodity Onion"
TWO_DAYS = [("Banki", "Onion", "2025-03-17", 1400), ("Banki", "Onion", "2025-03-18", 1450)]


def two_days(heading, first, second, above="", below=""):
    return f"{above}Date,{heading}\n17/03/2025,{first}\n18/03/2025,{second}{below}"


ONE_SERIES = {
    "unit under an unknown heading": two_days("Rate,Selling Unit", "280,20 Kgs.", "290,20 Kgs."),
    "unit as a bare number": two_days("Rate,Unit (kg)", "140,10", "580,40"),
    "dotted quintal and kg": two_days("Rate,UOM", "14,K. G.", "1450,Qtl."),
    "unit spelt out twice": two_days("Rate per Quintal (100 kg)", 1400, 1450),
    "title with for": two_days("Rate", 140, 145, "All rates are for 10 kg\n"),
    "title in brackets": two_days("Rate", 14, 14.5, "Daily list (Rs./K.G.)\n"),
    "title in gujarati": two_days("ભાવ", 280, 290, "ભાવ પ્રતિ ૨૦ કિલો\n"),
    "title in tamil": two_days("விலை", 14, 14.5, "ஒரு கிலோவுக்கு விலை\n"),
    "title with a slash": two_days("Rate,Arrivals", "1400,5", "1450,6", "Quantity in MT / Rates in Rs.\n"),
    "unit in a remark": two_days("Rate,Remarks", "1400,wet", "290,sold per 20 kg"),
    "unit as a basis": two_days("Rate,Basis", "560,40 kg", "1450,Q.T.L."),
    "bounds as from and to": two_days("Price From,Price To", "1300,1500", "1400,1500"),
    "bounds in rows": two_days("Rate,Kind", "1400,Modal\n17/03/2025,900,Min", "1450,Modal"),
    "title with a fee": two_days("Rate", 1400, 1450, "Hamali Rs 5 per bag\n"),
    "title with a total": two_days("Rate", 1400, 1450, "Total arrivals 420 tonnes\n"),
    "title with both units": two_days("Rate,Arrivals", "14,5", "14.5,6", "Arrivals in quintals and prices in Rs/kg\n"),
    "heading in kannada": two_days("ಮಾದರಿ ಬೆಲೆ (ರೂ/ಕೆಜಿ)", 14, 14.5),
    "heading in bengali": two_days("পাইকারি দাম (টাকা/কেজি)", 14, 14.5),
    "heading in punjabi": two_days("ਔਸਤ ਭਾਅ (ਰੁਪਏ ਪ੍ਰਤੀ ਕੁਇੰਟਲ)", 1400, 1450),
    "heading in telugu": two_days("మోడల్ ధర (క్వింటాలుకు)", 1400, 1450),
    "heading in malayalam": two_days("ശരാശരി വില (കിലോ)", 14, 14.5),
    "heading in two languages": two_days("Price / ଦର (Rs/kg)", 14, 14.5),
    "heading in two languages, no unit": two_days("Modal Price (मॉडल भाव)", 1400, 1450),
    "rupees in a column": two_days("Rate,Currency", "1400,INR", "1450,Rs."),
    "retail beside wholesale": two_days("Retail Price,Wholesale Price", "3000,1400", "3100,1450"),
    "retail rows": two_days("Rate,Level", "1400,Wholesale\n17/03/2025,3000,Retail", "1450,Wholesale"),
    "retail group of columns": "Date,Retail,,Wholesale,\n,Min,Max,Min,Max\n17/03/2025,2000,3000,1300,1500\n"
    "18/03/2025,2000,3000,1400,1500",
    "serials, weekdays and remarks": "Sr,Date,Weekday,Rate,Trend,Remarks\n1,17/03/2025,Mon,1400,up,wet\n"
    "2,18/03/2025,Tue,1450,down,dry",
    "range with a dash": two_days("Rate", '"1,300 – 1,500"', "Rs 1400-1500/-"),
    "range with its unit": two_days("Rate", "13-15/kg", "14 से 15 प्रति किलो"),
    "range among plain prices": two_days("Rate", 1400, "1400 to 1500"),
    "bounds and a code": two_days("Item code,Lowest,Highest", "7,1300,1500", "7,1400,1500"),
    "date under an unknown heading": "Auctioned,Crop,Rate\n17-Mar-2025,Onion,1400\n18-Mar-2025,Onion,1450",
    "months in marathi": "दिनांक,सरासरी भाव\n१७ मार्च २०२५,१४००\n१८ मार्च २०२५,१४५०",
    "days without their year": "Rates of 2025\nCrop,Rate\n17 March\nOnion,1400\nTuesday 18th Mar\nOnion,1450",
    "day beside the printing day": "Crop,Rate\nAs on 17/03/2025; printed on 20/03/2025\nOnion,1400\n"
    "Date - 18/03/2025\nOnion,1450",
    "groups in hindi": "Date,Crop,Rate\nसब्जियाँ\n17/03/2025,Onion,1400\nOther vegetables\n18/03/2025,Onion,1450",
    "unit in the crop's name": "Date,Crop,Rate\n17/03/2025,Onion (20 kg),280\n18/03/2025,Onion per kg,14.5",
    "days across, with a total": "Crop,17-Mar-25,18-Mar-25,Average\nOnion,1400,1450,1425",
    "days across, with units": "Item,Unit,Price on 17.03.2025,Price on 18.03.2025\nOnion,kg,14,14.5",
    "days across, over bounds": "Crop,17/03/2025,,18/03/2025,\n,Min,Max,Min,Max\nOnion,1300,1500,1400,1500",
    "days across, by number": "March 2025\nCrop,15,16,17,18,19\nOnion,,,1400,1450,",
    "days across, without a year": "Rates 2025\nCrop,17-Mar,18-Mar\nOnion,1400,1450",
    "days across, week after week": "Crop,16/03/2025,17/03/2025\nOnion,,1400\nCrop,18/03/2025,19/03/2025\nOnion,1450,",
    "days across, in an empty corner": ",17/03/2025,18/03/2025\nOnion,1400,1450",
    "days side by side": "Date,Rate,,Date,Rate\n17/03/2025,1400,,18/03/2025,1450",
    "json by columns": '{"date": ["2025-03-17", "2025-03-18"], "price": [1400, 1450]}',
    "json split": '{"columns": ["date", "price"], "index": [0, 1], '
    '"data": [["2025-03-17", 1400], ["2025-03-18", 1450]]}',
    "json rows": '[["Date", "Rate"], ["17/03/2025", 1400], ["18/03/2025", 1450]]',
}

# Stopped: the words that the refusal must name, and the advice in it that gives TWO_DAYS.
STOPPED = {
    "packing": (two_days("Rate,Packing", "700,50 kg bag", "725,50 kg bag"), "'Packing'", '--column "unit=Packing"'),
    "packing only": (two_days("Rate,Packed in", "1400,Crate", "1450,Bag"), "'Packed in'", '--ignore "Packed in"'),
    "footer": (two_days("Rate", 280, 290, below="\nNote: all rates are per 20 kg"), "per 20 kg", '--unit "20 kg"'),
    "bare weight in a title": (two_days("Rate", 280, 290, "Banki yard (20 Kg)\n"), "(20 Kg)", '--unit "20 kg"'),
    "packing in a title": (two_days("Rate", 1400, 1450, "50 kg per bag\n"), "50 kg per bag", "--unit quintal"),
    "one weight": (two_days("Rate,Wt (kg)", "280,20", "290,20"), "'Wt (kg)'", '--column "unit=Wt (kg)"'),
    "crate": (two_days("Rate (Rs/crate)", 350, 362.5), "Rs/crate", '--unit "25 kg"'),
    "maund in gujarati": (two_days("ભાવ (મણ)", 350, 362.5), "મણ", '--unit "25 kg"'),
    "unknown word in brackets": (two_days("भाव (टोकरी)", 350, 362.5), "टोकरी", '--unit "25 kg"'),
    "per kg, unsaid": (two_days("Rate", 14, 14.5), "Rs 14 a quintal", "--unit kg"),
    "far too high": (two_days("Rate", 140_000, 145_000), "another unit", None),
    "per 10 kg, unsaid": (two_days("Rate", 140, 145), "another unit", '--unit "10 kg"'),
    "heading that is wrong": (two_days("Rate (Rs/qtl)", 14, 14.5), "another unit", '--unit "quintal=kg"'),
    "dollars in a title": (two_days("Rate", 1400, 1450, "Prices in USD\n"), "USD", '--ignore "Prices in USD"'),
    "money under an unknown heading": (two_days("Rate,Cur", "1400,NPR", "1450,NPR"), "'NPR'", '--ignore "Cur"'),
    "only retail": (two_days("Rate,Price type", "1400,Retail", "1450,Retail"), "retail", '--ignore "Price type"'),
    "another state": (two_days("Rate,Region", "1400,Bihar", "1450,Bihar"), "'Region'", '--ignore "Region"'),
    "unknown price": (
        two_days("Min,Max,Bhaw aam", "900,1700,1400", "900,1700,1450"),
        "'Bhaw aam'",
        '--column "price=Bhaw aam"',
    ),
    "unknown price beside arrivals": (
        two_days("Arrivals,Kimmat", "5,1400", "6,1450"),
        "'Kimmat'",
        '--column "price=Kimmat"',
    ),
    "twin headings": (two_days("Rate,Rate", "900,1400", "950,1450"), "Both", '--column "price=Rate #2"'),
    "only one bound": (two_days("Max", 1400, 1450), "no modal price", '--column "price=Max"'),
    "year first": ("Date,Rate\n25/03/17,1400\n25/03/18,1450", "yy-mm-dd", "--date-order year-first"),
    "months across": ("Crop,Jan-2025,Feb-2025\nOnion,1400,1450", "monthly", None),
    "mid-month": ("Date,Rate\n" + "".join(f"2024-0{n}-15,1400\n" for n in (1, 2, 3, 4)), "monthly", None),
}

# Onion at Banki (1,400) and at Puri (1,450) on 17 March 2025. State and commodity are given.
TWO_MARKETS = [("Banki", "Onion", "2025-03-17", 1400), ("Puri", "Onion", "2025-03-17", 1450)]
MARKETS = {
    "a heading with a market's word": "Date,Name of the RMC Yard,Rate\n17/03/2025,Banki,1400\n17/03/2025,Puri,1450",
    "numbered sections": "17/03/2025\nCrop,Rate\n1) Mandi - Banki\nOnion,1400\n2) Mandi - Puri\nOnion,1450",
    "labels in a row": "Market: Banki Date: 17/03/2025\nCrop,Rate\nOnion,1400\nMarket: Puri Crop: Onion\nOnion,1450",
    "sections in odia": "ତାରିଖ: 17/03/2025\nଫସଲ,ଦର\nବଜାର: Banki\nOnion,1400\nବଜାର: Puri\nOnion,1450",
    "markets across": "Date,Banki,Puri\n17/03/2025,1400,1450",
    "markets across crops": "Rates in Rs/kg on 17/03/2025\nCrop,Banki,Puri\nOnion,14,14.5",
    "markets over bounds": "Date,Banki,,Puri,\n,Min,Max,Min,Max\n17/03/2025,1300,1500,1400,1500",
    "markets side by side": "Market: Banki,,,Market: Puri\nDate,Rate,,Date,Rate\n17/03/2025,1400,,17/03/2025,1450",
    "states after a comma": 'Date,Market,Rate\n17/03/2025,"Banki, Odisha",1400\n17/03/2025,Puri (OD),1450',
}
# The same with --market Banki given as well, which would blend them.
BLENDED = {
    "an unknown column": (
        "Date,Shop,Rate\n17/03/2025,Banki,1400\n17/03/2025,Puri,1450",
        "'Shop'",
        '--column "market=Shop"',
    ),
    "an unknown script": (
        "Date,مقام,Rate\n17/03/2025,Banki,1400\n17/03/2025,Puri,1450",
        "مقام",
        '--column "market=مقام"',
    ),
    "an unknown label": (
        "Date,Rate\nShop: Banki\n17/03/2025,1400\nShop: Puri\n17/03/2025,1450",
        "Shop: Puri",
        '--column "market=Shop"',
    ),
}

# Onion (1,400) and Potato (1,100) at Banki on 17 March 2025. State and market are given.
TWO_CROPS = [("Banki", "Onion", "2025-03-17", 1400), ("Banki", "Potato", "2025-03-17", 1100)]
CROPS = {
    "crops across, with units": "Date,Onion (Rs/kg),Potato (Rs/qtl),Remarks\n17/03/2025,14,1100,rain",
    "crops across, after the price": "Date,Rate (Onion),Rate (Potato)\n17/03/2025,1400,1100",
    "crops across, with figures": "Date,Onion price,Onion arrivals,Potato price,Potato arrivals\n"
    "17/03/2025,1400,5,1100,6",
    "crops over prices": "Date,Onion,,,Potato,,\n,Min,Max,Modal,Min,Max,Modal\n17/03/2025,900,1700,1400,900,1200,1100",
    "crops across markets": "Date: 17/03/2025\nMandi,Onion,Potato\nBanki,1400,1100",
    "crops as titles": "Onion\nDate,Rate\n17/03/2025,1400\n\nPotato\nDate,Rate\n17/03/2025,1100",
    "crops side by side": "Onion,,,Potato\nDate,Rate,,Date,Rate\n17/03/2025,1400,,17/03/2025,1100",
    "crops under an unknown heading": "Date,Particulars,Rate\n17/03/2025,Onion,1400\n17/03/2025,Potato,1100",
    "lists side by side, numbered": "17/03/2025\nNo,Item,Rate,No,Item,Rate\n1,Onion,1400,2,Potato,1100",
    "lists side by side, headed apart": "17/03/2025\nItem,Rate,,Vegetable,Price (Rs/kg)\nOnion,1400,,Potato,11",
    "a page of spans": "<html><center><b>As on 17/03/2025</b></center><center>CROP : Onion</center><table><tr><td>Mandi"
    "<td>Rate<tr><td>Banki<td>1400</table>"
    "<b>CROP : Potato</b><table><tr><td>Mandi<td>Rate<tr><td>Banki<td>1100</table>",
}
