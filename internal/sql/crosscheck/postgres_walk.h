#include <stdbool.h>
#include <stddef.h>

// The node tags of PostgreSQL 17. A test holds them to pg_query_go's own header.
enum {
	T_RangeVar = 3,
	T_TypeName = 67,
	T_ColumnRef = 68,
	T_A_Star = 76,
	T_A_Indirection = 78,
	T_LockingClause = 93,
	T_InsertStmt = 135,
	T_DeleteStmt = 136,
	T_UpdateStmt = 137,
	T_MergeStmt = 138,
	T_SelectStmt = 139,
	T_ViewStmt = 227,
	T_CreateTableAsStmt = 239,
};

// The kinds of mention.
enum { MENTION_TABLE = 't', MENTION_COLUMN = 'c', MENTION_STAR = '*' };

typedef struct {
	// walked is set if the text is one statement, and all its mentions were written.
	bool walked;
	// end is the offset of the statement's semicolon, if it has one.
	int end;
	size_t written;
} govlint_walk_result;

// govlint_walk parses text, and writes each mention to out: its kind, its name and a NUL.
govlint_walk_result govlint_walk(const char *text, char *out, size_t room);
