package resolver

import "slices"

// Ancestors returns the tables that a table is a partition of or inherits from, and theirs in turn,
// nearest first. One that the catalog lacks is marked Unlisted.
func (c *Catalog) Ancestors(table *Table) []*Table {
	if len(table.Parents) == 0 {
		return nil
	}
	var all []*Table
	seen := map[Ref]bool{table.Ref(""): true}
	for queue := slices.Clone(table.Parents); len(queue) > 0; queue = queue[1:] {
		found := c.Find(queue[0])
		if len(found) == 0 {
			found = []*Table{c.TableOrUnlisted(queue[0])}
		}
		for _, parent := range found {
			if !seen[parent.Ref("")] {
				seen[parent.Ref("")] = true
				all = append(all, parent)
				queue = append(queue, parent.Parents...)
			}
		}
	}
	return all
}
