"""What people write with pandas: FILE URL TABLE ENGINE."""

import sys

import pandas
import sqlalchemy

file, url, table, engine = sys.argv[1:]
frame = pandas.read_excel(file, engine=engine)
frame.columns = [name.lower().replace(" ", "_") for name in frame.columns]
frame["published"] = frame["published"].dt.date
frame.to_sql(table, sqlalchemy.create_engine(url), if_exists="append", index=False)
