"""What each page shows. These functions know no language and no HTTP."""
