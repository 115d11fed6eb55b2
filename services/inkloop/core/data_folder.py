"""What a data folder holds, for those who must know without opening it."""

DATABASE = "inkloop.db"
