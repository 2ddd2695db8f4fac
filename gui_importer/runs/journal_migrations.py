"""Bringing a journal that an earlier release wrote up to today's format."""

# By the version that each one starts from. They are never changed: each leads to its own next version.
MIGRATIONS = {
    1: """
    ALTER TABLE commits ADD restamped BLOB;
    ALTER TABLE listed RENAME TO listed_1;
    CREATE TABLE listed (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,
        part INTEGER NOT NULL,
        in_commit INTEGER NOT NULL,
        list TEXT,
        uses_edit INTEGER NOT NULL,
        body BLOB NOT NULL,
        PRIMARY KEY (run, number, part, in_commit)
    ) WITHOUT ROWID;
    INSERT INTO listed SELECT run, number, 0, in_commit, list, uses_edit, body FROM listed_1;
    DROP TABLE listed_1;
    UPDATE runs SET header = json_set(
        json_remove(header, '$.table', '$.finder', '$.fingerprinted'),
        '$.targets', json_array(json_object(
            'name', json_extract(header, '$.table'),
            'finder', json_extract(header, '$.finder'),
            'fingerprinting',
            json_object('columns', json_extract(header, '$.fingerprinted'), 'by_column', json('false')))));
    """,
}
