"""The application and its window: menus, sidebar, theme and language."""
