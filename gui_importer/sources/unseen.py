"""Characters that a person cannot see in a cell."""

SPACES = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
MARKS = "\xad\u061c\u180e\ufeff" + "".join(
    map(chr, [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)])
)
UNSEEN = " \t\n\r\v\f\x85\u2028\u2029" + SPACES + MARKS
