package lint

import "context"

// owned reports whether a file belongs to dbt, and so is not checked as plain SQL.
func (c *checker) owned(string) bool { return false }

// models judges every enabled dbt model.
func (c *checker) models(context.Context) ([]File, error) { return nil, nil }
