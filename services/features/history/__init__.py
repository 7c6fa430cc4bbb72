"""Finished games: results, histories, statements, exports and their verification."""
