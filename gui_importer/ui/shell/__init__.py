"""The application and its window: menus, sidebar and language."""
