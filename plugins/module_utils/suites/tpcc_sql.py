"""The statements that copy, reset and compare warehouses. Each starts from the seed: one that go-tpc has generated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

Columns = Mapping[str, Sequence[str]]  # by table

# The columns that hold a warehouse's number. The first is the one that a row belongs to.
TABLES = {
    "warehouse": ("w_id",),
    "district": ("d_w_id",),
    "stock": ("s_w_id",),
    "customer": ("c_w_id",),
    "history": ("h_w_id", "h_c_w_id"),
    "orders": ("o_w_id",),
    "new_order": ("no_w_id",),
    "order_line": ("ol_w_id", "ol_supply_w_id"),
}
# TPC-C's initial population, in clause 4.3.3.1. The lines of an order are random in number.
ROWS = {
    "item": 100_000,
    "warehouse": 1,
    "district": 10,
    "stock": 100_000,
    "customer": 30_000,
    "history": 30_000,
    "orders": 30_000,
    "new_order": 9_000,
}
LAST_DELIVERED, LAST_ORDER = 2100, 3000  # of each district
LOADED_AT = "'2000-01-01'"  # tells loaded history from a sample's, which has no key
DISTRICTS = tuple(range(1, ROWS["district"] + 1))
# Without gap locks, the sessions of neighbouring warehouses do not wait for each other.
SESSION = "SET transaction_isolation = 'READ-COMMITTED', innodb_lock_wait_timeout = 3600"


def set_seed_aside() -> str:
    renamed = (f"RENAME TABLE {it} TO seed_{it}; CREATE TABLE {it} LIKE seed_{it}" for it in TABLES)
    return ";".join([f"UPDATE history SET h_date = {LOADED_AT}", *renamed])


def copy(columns: Columns, warehouse: int) -> str:
    """In one transaction, so a warehouse is whole once it has its row."""

    def insert(table: str) -> str:
        values = (str(warehouse) if it in TABLES[table] else it for it in columns[table])
        return f"INSERT INTO {table} SELECT {', '.join(values)} FROM seed_{table}"

    return ";".join([SESSION, "START TRANSACTION", *map(insert, TABLES), "COMMIT"])


def reset(warehouse: int) -> str:
    """Undo all that the five transactions write. It may be cut short anywhere, and begun again."""

    def orders_after(prefix: str, number: str, last: int) -> str:
        return f"{prefix}_w_id = {warehouse} AND {prefix}_d_id IN {DISTRICTS} AND {number} > {last}"

    def restore(table: str, key: Sequence[str], changed: Sequence[str], touched: str) -> str:
        same = " AND ".join(f"live.{it} = seed.{it}" for it in key) or "TRUE"
        values = ", ".join(f"live.{it} = seed.{it}" for it in changed)
        return (
            f"UPDATE {table} live STRAIGHT_JOIN seed_{table} seed ON seed.{TABLES[table][0]} = 1 AND {same} "
            f"SET {values} WHERE live.{TABLES[table][0]} = {warehouse} AND ({touched})"
        )

    delivered = f"{orders_after('o', 'o_id', LAST_DELIVERED)} AND o_carrier_id IS NOT NULL"
    customer = ("c_balance", "c_ytd_payment", "c_payment_cnt", "c_delivery_cnt", "c_data")
    stock = ("s_quantity", "s_ytd", "s_order_cnt", "s_remote_cnt")
    statements = [
        f"DELETE FROM order_line WHERE {orders_after('ol', 'ol_o_id', LAST_ORDER)}",
        f"DELETE FROM new_order WHERE {orders_after('no', 'no_o_id', LAST_ORDER)}",
        f"DELETE FROM orders WHERE {orders_after('o', 'o_id', LAST_ORDER)}",
        "UPDATE orders STRAIGHT_JOIN order_line ON ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id "
        f"SET ol_delivery_d = NULL WHERE {delivered}",
        "START TRANSACTION",
        f"INSERT INTO new_order (no_w_id, no_d_id, no_o_id) SELECT o_w_id, o_d_id, o_id FROM orders WHERE {delivered}",
        f"UPDATE orders SET o_carrier_id = NULL WHERE {delivered}",
        "COMMIT",
        f"DELETE history FROM history FORCE INDEX (idx_h_w_id) WHERE h_w_id = {warehouse} AND h_date <> {LOADED_AT}",
        restore("stock", ["s_i_id"], stock, "live.s_order_cnt > 0"),
        restore("customer", ["c_d_id", "c_id"], customer, "live.c_payment_cnt > 1 OR live.c_delivery_cnt > 0"),
        restore("district", ["d_id"], ["d_ytd", "d_next_o_id"], "TRUE"),
        restore("warehouse", [], ["w_ytd"], "TRUE"),
    ]
    return ";".join([SESSION, *statements])


def checksum(columns: Columns, table: str, source: str, warehouse: int | None = None) -> str:
    """Gives the table's name and a sum over its rows in `source`, which is the same for every warehouse."""
    owner = TABLES[table][0]
    values = ", ".join(f"{it} = {owner}" if it in TABLES[table] else it for it in columns[table])
    where = "" if warehouse is None else f" WHERE {owner} = {warehouse}"
    return f"SELECT '{table}', COALESCE(SUM(CRC32(CONCAT_WS(',', {values}))), 0) FROM {source}{where}"


def scan(warehouse: int) -> str:
    """Read every page of a warehouse that a transaction may ask for."""
    indexes = [(it, "PRIMARY") for it in TABLES if it != "history"]
    indexes += [("customer", "idx_customer"), ("orders", "idx_order")]
    return ";".join(
        f"SELECT COUNT(*) FROM {table} FORCE INDEX (`{index}`) WHERE {TABLES[table][0]} = {warehouse}"
        for table, index in indexes
    )
