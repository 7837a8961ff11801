// Package lists adds to the standard library's slices.
package lists

import "slices"

// AppendNew appends the items that a short list lacks.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
