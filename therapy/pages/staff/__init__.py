"""The admin's pages about users. They show children's names, and no other record."""
