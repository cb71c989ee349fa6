"""A release in other people's tools: warehouses, dbt and spreadsheets."""
