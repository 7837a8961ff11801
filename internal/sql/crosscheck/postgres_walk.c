//go:build cgo && !windows

#include "postgres_walk.h"

#include <stdlib.h>
#include <string.h>

// cgo cannot include another module's headers, so this declares the little that it needs of pg_query_go.
// PostgreSQL keeps these layouts within a major version, and pg_query_go changes its import path with that.
// A struct that is cut short is only ever read through a pointer.

typedef struct { int tag; } Node;
typedef struct { int tag, length, max_length; Node **elements; } List;
typedef struct { int tag; char *sval; } String;
typedef struct { int tag; char *catalogname, *schemaname, *relname; } RangeVar;
typedef struct { int tag; List *fields; int location; } ColumnRef;
typedef struct { int tag; Node *arg; List *indirection; } A_Indirection;
typedef struct { int tag; Node *stmt; int stmt_location, stmt_len; } RawStmt;
typedef struct { int tag; Node *query, *into; } CreateTableAsStmt;
typedef struct { int tag; Node *view; List *aliases; Node *query; } ViewStmt;
typedef struct { List *tree; char *stderr_buffer; void *error; } Parsed;

extern void *pg_query_enter_memory_context(void);
extern void pg_query_exit_memory_context(void *context);
extern Parsed pg_query_raw_parse(const char *input, int options);
extern void pg_query_free_error(void *error);
extern bool pg_query_raw_tree_walker_supports(Node *node);
extern bool raw_expression_tree_walker_impl(Node *node, bool (*visit)(Node *, void *), void *context);

typedef struct {
	char *out;
	size_t room, written;
	// types counts the type names around the node at hand. The words in geometry(Point, 4326) are no columns.
	int types;
} Walk;

// As PostgreSQL's walker has it, each of these functions returns true to give up.

static bool mention(Walk *walk, char kind, const char *name) {
	size_t size = strlen(name) + 1;
	if (walk->room - walk->written <= size) {
		return true;
	}
	walk->out[walk->written] = kind;
	memcpy(walk->out + walk->written + 1, name, size);
	walk->written += 1 + size;
	return false;
}

static bool ends_in_star(const List *list) {
	return list != NULL && list->elements[list->length - 1]->tag == T_A_Star;
}

static bool visit_column(const ColumnRef *ref, Walk *walk) {
	if (ref->location < 0 || walk->types > 0) { // without a place, the engine invented it
		return false;
	}
	bool is_star = ends_in_star(ref->fields);
	int last_name = ref->fields->length - (is_star ? 2 : 1);
	const char *name = last_name < 0 ? "" : ((String *)ref->fields->elements[last_name])->sval;
	return mention(walk, is_star ? MENTION_STAR : MENTION_COLUMN, name);
}

static bool visit(Node *node, void *context) {
	Walk *walk = context;
	if (node == NULL) {
		return false;
	}
	if (!pg_query_raw_tree_walker_supports(node)) {
		return true;
	}
	switch (node->tag) {
	case T_RangeVar:
		return mention(walk, MENTION_TABLE, ((RangeVar *)node)->relname);
	case T_ColumnRef:
		return visit_column((ColumnRef *)node, walk);
	case T_LockingClause: // FOR UPDATE OF names aliases
		return false;
	case T_TypeName: {
		walk->types++;
		bool gave_up = raw_expression_tree_walker_impl(node, visit, walk);
		walk->types--;
		return gave_up;
	}
	case T_A_Indirection: // (value).*
		if (ends_in_star(((A_Indirection *)node)->indirection) && mention(walk, MENTION_STAR, "")) {
			return true;
		}
		break;
	}
	return raw_expression_tree_walker_impl(node, visit, walk);
}

static bool visit_statement(Node *statement, Walk *walk) {
	switch (statement->tag) {
	case T_SelectStmt:
	case T_InsertStmt:
	case T_UpdateStmt:
	case T_DeleteStmt:
	case T_MergeStmt:
		return visit(statement, walk);
	case T_CreateTableAsStmt:
		return visit(((CreateTableAsStmt *)statement)->query, walk) || visit(((CreateTableAsStmt *)statement)->into, walk);
	case T_ViewStmt:
		return visit(((ViewStmt *)statement)->view, walk) || visit(((ViewStmt *)statement)->query, walk);
	}
	return true;
}

govlint_walk_result govlint_walk(const char *text, char *out, size_t room) {
	govlint_walk_result result = {0};
	void *memory = pg_query_enter_memory_context();
	Parsed parsed = pg_query_raw_parse(text, 0);
	if (parsed.error != NULL) {
		pg_query_free_error(parsed.error);
	} else if (parsed.tree != NULL && parsed.tree->length == 1) {
		RawStmt *raw = (RawStmt *)parsed.tree->elements[0];
		Walk walk = {.out = out, .room = room};
		result.walked = !visit_statement(raw->stmt, &walk);
		result.end = raw->stmt_location + raw->stmt_len;
		result.written = walk.written;
	}
	free(parsed.stderr_buffer);
	pg_query_exit_memory_context(memory);
	return result;
}
