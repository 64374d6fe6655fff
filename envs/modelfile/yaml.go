package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yaml12 is a directive that the YAML library refuses, though it reads what follows. The versions differ in
// how they type plain words and numbers, and a model takes those as written.
var yaml12 = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2\b`)

// plainTags change nothing in how a model is read. PyYAML writes the last for the outcomes of a toy-text table.
var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!merge", "!!python/tuple"}

// yamlReader fills a tree from the YAML library's nodes.
type yamlReader struct {
	*tree
	firstFormat bool
	// anchored lets every alias share its anchor's items.
	anchored map[*yaml.Node]cell
}

func (r *reader) readYAML(content []byte) (node, error) {
	// The library makes a node of some 200 bytes for each value, and no value comes without one of these marks.
	if err := r.reserve(5*len(content) + 300*countMarks(content, ",:[{-?\n")); err != nil {
		return node{}, err
	}
	document, err := decodeYAML(content)
	if document == nil {
		return node{}, err
	}
	values, err := expand(document)
	if err != nil {
		return node{}, err
	}
	if err := r.reserveValues(values); err != nil {
		return node{}, err
	}
	y := yamlReader{tree: new(tree), firstFormat: r.firstFormat, anchored: map[*yaml.Node]cell{}}
	root, err := y.value(document)
	return node{&root, y.tree}, err
}

// decodeYAML returns the one document that is not empty, if there is one.
func decodeYAML(content []byte) (*yaml.Node, error) {
	content = yaml12.ReplaceAllLiteral(content, []byte("%YAML 1.1"))
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s (it is not valid YAML or JSON: look for tabs, no-break spaces or code fences)",
				strings.TrimPrefix(err.Error(), "yaml: "))
		}
		next := document.Content[0]
		if next.Tag == "!!null" {
			continue
		}
		if root != nil {
			return nil, onLine(next.Line, "a second document begins; a file holds one model")
		}
		root = next
	}
}

// expand puts what each alias stands for in its place, within the limits. It returns the number of values.
func expand(root *yaml.Node) (count int, err error) {
	var walk func(parent *yaml.Node, depth int) error
	walk = func(parent *yaml.Node, depth int) error {
		count += len(parent.Content)
		if count > maxNodes || depth > maxDepth {
			return tooManyValues(parent.Line)
		}
		for i, child := range parent.Content {
			if child.Kind == yaml.AliasNode {
				parent.Content[i] = child.Alias
			}
			if err := walk(parent.Content[i], depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err = walk(root, 0)
	return count, err
}

// value converts an expanded node. It carries out merges, and refuses any tag that would be ignored.
func (y *yamlReader) value(typed *yaml.Node) (c cell, err error) {
	if known, ok := y.anchored[typed]; ok {
		return known, nil
	}
	isTagged := typed.Style&yaml.TaggedStyle != 0
	if isTagged && !y.firstFormat && !slices.Contains(plainTags, typed.Tag) {
		return c, onLine(typed.Line, "the tag %.60q means nothing in a model: write the value itself, and quote a name that begins with !", typed.Tag)
	}
	switch typed.Kind {
	case yaml.MappingNode:
		c, err = y.collection(mapping, typed)
	case yaml.SequenceNode:
		c, err = y.collection(sequence, typed)
	default:
		c = y.newText(typed.Value, int32(typed.Line))
	}
	if err != nil {
		return c, err
	}
	c.isNull = typed.Tag == "!!null"
	c.isMerge = typed.Tag == "!!merge"
	if typed.Anchor != "" {
		y.anchored[typed] = c
	}
	return c, nil
}

func (y *yamlReader) collection(kind kind, typed *yaml.Node) (c cell, err error) {
	items := make([]cell, len(typed.Content))
	for i, child := range typed.Content {
		if items[i], err = y.value(child); err != nil {
			return c, err
		}
	}
	return y.merge(y.newCollection(kind, items, int32(typed.Line)))
}
