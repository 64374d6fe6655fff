package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// yaml12 is a directive that the YAML library refuses, though it reads what follows. The versions differ in
// how they type plain words and numbers, and a model takes those as written.
var yaml12 = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2\b`)

// readDocument returns the tree of a file's one document.
func readDocument(content []byte) (*yaml.Node, error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	// The YAML library does not know all of JSON: \/, surrogate pairs, long keys.
	if json.Valid(content) && utf8.Valid(content) {
		return readJSON(content)
	}
	return readYAML(content)
}

func readYAML(content []byte) (*yaml.Node, error) {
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
		if isNull(next) {
			continue
		}
		if root != nil {
			return nil, at(next, "a second document begins; a file holds one model")
		}
		root = next
	}
}

// jsonReader makes the nodes that YAML would, which keep the order of keys, any duplicates, the typed digits and the lines.
type jsonReader struct {
	decoder *json.Decoder
	content []byte
	// line is the line at offset, where the latest token ended.
	line   int
	offset int64
}

func readJSON(content []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	j := jsonReader{decoder: decoder, content: content, line: 1}
	return j.value()
}

func (j *jsonReader) token() (json.Token, error) {
	token, err := j.decoder.Token()
	end := j.decoder.InputOffset()
	j.line += bytes.Count(j.content[j.offset:end], []byte("\n"))
	j.offset = end
	return token, err
}

func (j *jsonReader) value() (*yaml.Node, error) {
	token, err := j.token()
	if err != nil {
		return nil, err
	}
	switch token {
	case json.Delim('{'):
		return j.collection(yaml.MappingNode)
	case json.Delim('['):
		return j.collection(yaml.SequenceNode)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null", Line: j.line}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token), Line: j.line}, nil
	}
}

func (j *jsonReader) collection(kind yaml.Kind) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind, Line: j.line}
	for j.decoder.More() {
		child, err := j.value()
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err := j.token()
	return node, err
}
