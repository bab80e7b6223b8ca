"""The symbols that lattices of printed numbers are spelled in."""

LATIN = "0123456789"
PERSIAN = "۰۱۲۳۴۵۶۷۸۹"  # stands for the Arabic shapes of 4, 5 and 6 too
ARABIC = "٠١٢٣٤٥٦٧٨٩"
DIGITS = PERSIAN + LATIN
THOUSANDS, DECIMAL = ",", "."  # whichever sign is printed for them
STOP = ":"  # a sign that no number holds: a colon, a bracket, a row of dots
RULE = "|"  # the side of a table's cell or of a digit's box
JOINERS = "/-" + THOUSANDS + DECIMAL
SHEBA = "IR"
ALPHABET = DIGITS + JOINERS + " " + STOP + RULE + "+" + SHEBA

TO_LATIN = str.maketrans(PERSIAN + ARABIC + "٫", LATIN * 2 + DECIMAL)
TO_PERSIAN = str.maketrans(LATIN + ARABIC, PERSIAN * 2)
