"""Defines the tables of `brain.db`, as migrations."""

import sqlite3

from common.storage.database import open_database
from common.storage.home import Home

FILE = "brain.db"

MIGRATIONS = (
    """
    CREATE TABLE ledger (
        device TEXT NOT NULL,
        key TEXT NOT NULL,
        answer TEXT NOT NULL,
        created REAL NOT NULL,
        PRIMARY KEY (device, key)
    );
    CREATE INDEX ledger_by_age ON ledger (created);
    """,
    """
    CREATE TABLE deadlines (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        device TEXT NOT NULL,
        name TEXT NOT NULL,
        instant REAL,
        seconds INTEGER NOT NULL,
        paused_at REAL,
        wall TEXT NOT NULL,
        zone TEXT NOT NULL,
        rule TEXT NOT NULL,
        rule_words TEXT NOT NULL,
        told REAL
    );
    CREATE TABLE announcements (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        device TEXT NOT NULL,
        text TEXT NOT NULL,
        expires REAL NOT NULL
    );
    CREATE TABLE items (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        list TEXT NOT NULL,
        text TEXT NOT NULL,
        stems TEXT NOT NULL,
        state TEXT NOT NULL
    );
    CREATE INDEX items_by_state ON items (state, list);
    CREATE INDEX items_by_stems ON items (list, stems);
    CREATE TABLE item_changes (
        change INTEGER NOT NULL,
        item INTEGER NOT NULL,
        was TEXT NOT NULL,
        PRIMARY KEY (change, item)
    ) WITHOUT ROWID;
    CREATE INDEX item_changes_by_item ON item_changes (item);
    CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        text TEXT NOT NULL,
        words TEXT NOT NULL,
        created REAL NOT NULL
    );
    CREATE INDEX memories_by_words ON memories (words);
    CREATE VIRTUAL TABLE memory_index
        USING fts5(words, content=memories, content_rowid=id, tokenize=porter);
    CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
        INSERT INTO memory_index (rowid, words) VALUES (new.id, new.words);
    END;
    CREATE TRIGGER memory_erased AFTER DELETE ON memories BEGIN
        INSERT INTO memory_index (memory_index, rowid, words) VALUES ('delete', old.id, old.words);
    END;
    """,
)


def open_store(home: Home) -> sqlite3.Connection:
    return open_database(home.data / FILE, MIGRATIONS)
