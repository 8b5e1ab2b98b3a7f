package tools

import (
	"context"
	"fmt"
)

type readIn struct {
	Project string `json:"project,omitempty"`
	Path    string `json:"path,omitempty" jsonschema:"In the workspace, or in roles/, templates/ or patterns/"`
	Kind    string `json:"kind,omitempty" jsonschema:"In place of path: the newest of this kind"`
	Offset  int    `json:"offset,omitempty"`
}

type readOut struct {
	Project  string `json:"project"`
	Path     string `json:"path"`
	Body     string `json:"body" jsonschema:"For a folder, its entries, one to a line"`
	Unsigned string `json:"unsigned,omitempty" jsonschema:"The gate that has yet to sign this text"`
	Offset   int    `json:"offset,omitempty" jsonschema:"Where the next page starts"`
	Next     string `json:"next,omitempty"`
}

func readDocument() Tool {
	return define(Tool{
		Name:        "read_document",
		Description: "Read a document, or list a folder.",
		ReadOnly:    true,
	}, func(ctx context.Context, c *Call, in readIn) (out readOut, err error) {
		doc, inLibrary, err := c.Ship.ReadLibrary(in.Path)
		if err != nil {
			return out, err
		}
		project, err := c.project(ctx, in.Project)
		if err == nil {
			out.Project = project.String()
		} else if !inLibrary || in.Project != "" { // the library needs no project
			return out, err
		}
		if !inLibrary {
			if doc, err = c.Ship.ReadDocument(ctx, project, in.Path, in.Kind); err != nil {
				return out, err
			}
			if err := c.Ship.MayRead(c.Who, project, doc.Path); err != nil {
				return out, err
			}
		}
		out.Path, out.Unsigned = doc.Path, doc.Unsigned
		if out.Body, out.Offset, err = page(doc.Body, in.Offset); out.Offset > 0 {
			out.Next = fmt.Sprintf("there is more; call again with offset %d", out.Offset)
		}
		return out, err
	})
}
