package linear

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// An object's fields are scalars, objects, lists of objects and resolvers.
type object = map[string]any

type resolver func(arguments object) (any, *failure)

// A connection is a list, oldest first, that can be filtered and paged.
type connection []object

// execution is one request's run.
type execution struct{ variables object }

// fields flattens fragments.
func fields(selections ast.SelectionSet) (all []*ast.Field) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			all = append(all, s)
		case *ast.FragmentSpread:
			all = append(all, fields(s.Definition.SelectionSet)...)
		}
	}
	return all
}

// complete picks what is selected from a value. It stops at the first failure, and what came before stands.
func (e execution) complete(value any, selections ast.SelectionSet) (_ any, failed *failure) {
	switch v := value.(type) {
	case []object:
		list := make([]any, len(v))
		for i := 0; failed == nil && i < len(v); i++ {
			list[i], failed = e.complete(v[i], selections)
		}
		return list, failed
	case object:
		picked := object{}
		for _, f := range fields(selections) {
			child := v[f.Name]
			switch c := child.(type) {
			case resolver:
				child, failed = c(f.ArgumentMap(e.variables))
			case connection:
				child, failed = c.page(f.ArgumentMap(e.variables))
			}
			if failed == nil {
				picked[f.Alias], failed = e.complete(child, f.SelectionSet)
			}
			if failed != nil {
				return nil, failed
			}
		}
		return picked, nil
	}
	return value, nil
}

// cost is 0.1 for a scalar and 1 for an object, times the page size inside a connection.
func (e execution) cost(selections ast.SelectionSet) (points float64) {
	for _, f := range fields(selections) {
		switch {
		case len(f.SelectionSet) == 0:
			points += 0.1
		case strings.HasSuffix(f.Definition.Type.Name(), "Connection"):
			points += float64(pageSize(f.ArgumentMap(e.variables))) * e.cost(f.SelectionSet)
		default:
			points += 1 + e.cost(f.SelectionSet)
		}
	}
	return points
}

func pageSize(arguments object) int { return number(cmp.Or(arguments["first"], any(50))) }

// page gives the newest first. Its cursor names a place in the order, so a change meanwhile moves no other row.
func (c connection) page(arguments object) (any, *failure) {
	size, order := pageSize(arguments), cmp.Or(text(arguments["orderBy"]), "createdAt")
	after, err := base64.StdEncoding.DecodeString(text(arguments["after"]))
	if size < 1 || size > 250 || err != nil || arguments["after"] == "" {
		return nil, badArgument("first must be from 1 to 250, and after a cursor")
	}
	place := func(row object) string { return text(row[order]) + text(row["id"]) }
	rows := slices.DeleteFunc(slices.Clone(c), func(row object) bool {
		return row["archivedAt"] != nil && arguments["includeArchived"] != true ||
			len(after) > 0 && place(row) >= string(after) || !matches(row, arguments["filter"])
	})
	slices.SortFunc(rows, func(a, b object) int { return cmp.Compare(place(b), place(a)) })
	info := object{"hasNextPage": len(rows) > size}
	if rows = rows[:min(len(rows), size)]; len(rows) > 0 {
		info["endCursor"] = base64.StdEncoding.EncodeToString([]byte(place(rows[len(rows)-1])))
	}
	return object{"nodes": []object(rows), "pageInfo": info}, nil
}

func matches(value, filter any) bool {
	conditions, _ := filter.(object)
	for name, want := range conditions {
		list, _ := want.([]any)
		var holds bool
		switch name {
		case "eq":
			holds = value == want
		case "eqIgnoreCase":
			holds = strings.EqualFold(text(value), text(want))
		case "in", "nin":
			holds = slices.Contains(list, value) == (name == "in")
		case "gte", "lt":
			at, _ := time.Parse(time.RFC3339, text(value))
			bound, err := time.Parse(time.RFC3339, text(want))
			holds = want == nil || err == nil && at.Before(bound) == (name == "lt") // nil is a variable that was left out
		case "or":
			holds = slices.ContainsFunc(list, func(either any) bool { return matches(value, either) })
		case "some":
			holds = slices.ContainsFunc(value.(connection), func(item object) bool { return matches(item, want) })
		default:
			parent, ok := value.(object)
			holds = ok && matches(parent[name], want)
		}
		if !holds {
			return false
		}
	}
	return true
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

func number(value any) int {
	n, _ := strconv.Atoi(fmt.Sprint(value))
	return n
}

func orNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
