from therapy.exchange.reading import NoHeader, Row, Table, read_table

__all__ = ["NoHeader", "Row", "Table", "read_table"]
