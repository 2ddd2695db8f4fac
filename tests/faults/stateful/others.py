"""What other people do to the table. Each action is given the records' values, and may say what it chose."""

from tests.faults.stateful import kinds


def insert(table, pick, records):
    """With keys that a file may bring later."""
    taken = {(each["code"] or "").rstrip("x") for each in records}
    taken |= {f"c{each['alt'][1:]}" for each in records if each.get("alt")}
    codes = [code for code in pick.sample(range(table.codes), 3) if f"c{code}" not in taken]
    if table.family == "postgresql" and "id" in table.columns:  # a user with few rights may have left it behind
        table.execute("SELECT setval('item_id_seq', greatest(max(id), nextval('item_id_seq'))) FROM item")
    table.add_records(codes)
    return codes


def edit(table, pick, records, column=None):
    column = column or pick.choice([name for name in ("v", "note", "code") if name in table.columns])
    tags = _some_tags(pick, records, 1 if column == "code" else 4)
    if column != "code" or sum(each["tag"] in tags for each in records) == 1:
        value = 1000 + int(table.new_tag().removeprefix("other"))
        table.execute(f"UPDATE item SET {column} = '{value}' WHERE tag IN {_listed(tags)}")
    return column, tags


def delete(table, pick, records):
    tags = _some_tags(pick, records, 3)
    table.execute(f"DELETE FROM item WHERE tag IN {_listed(tags)}")
    return tags


def empty(table, pick, records):
    sql = pick.choice(["DELETE FROM item", *["TRUNCATE item"] * (table.family != "sqlite")])
    table.execute(sql)
    return sql


def add_column(table, pick, records):
    return edit(table, pick, records, table.add_column())


def drop_column(table, pick, records):
    needed = (kinds.ID, kinds.TAG, kinds.CODE, kinds.PART, kinds.ALT, kinds.V, kinds.WORD, kinds.PRICE)
    spare = [name for name in table.columns if name not in [kind.name for kind in needed]]
    for name in pick.sample(spare, min(len(spare), 1)):
        table.drop_column(name)
        return name
    return None


def widen(table, pick, records):
    if table.decimals >= 3:
        table.retype_price(4)


def narrow(table, pick, records):
    table.retype_price(2)


ALTERATIONS = (add_column, drop_column, widen, narrow)


def actions(table):
    retyping = [widen, narrow] * (table.family != "sqlite" and not table.blind)
    return [insert, insert, edit, edit, edit, delete, empty, add_column, drop_column, *retyping]


def _some_tags(pick, records, most):
    tags = sorted({each["tag"] for each in records})
    return pick.sample(tags, min(len(tags), most))


def _listed(tags):
    return f"({', '.join(map(repr, ['', *tags]))})"
