package manifest

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v2"
	nodes "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/json"
)

// chunk is the text of one document.
type chunk struct {
	text []byte
	// line is the line of the file on which text starts.
	line   int
	isJSON bool
	// repeatsKeys is set if a key may appear twice in a mapping.
	repeatsKeys bool

	// Few documents are ever asked for a position, so their tree is built on demand.
	build sync.Once
	root  *nodes.Node
}

// split cuts text at the document markers, and between the values of a JSON stream.
func split(text []byte) []*chunk {
	// Neither decoder fails: bytes that are not text are left for the parser to report.
	text = UTF8(text)
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var chunks []*chunk
	start, startLine, offset, number, inPrologue := 0, 1, 0, 1, false
	for line := range bytes.Lines(text) {
		// Directives belong to the document whose marker follows them.
		if bytes.HasPrefix(line, []byte("%YAML ")) || bytes.HasPrefix(line, []byte("%TAG ")) {
			if !inPrologue {
				chunks = append(chunks, splitJSON(text[start:offset], startLine)...)
			}
			inPrologue = true
		} else if isMarker(line) {
			if !inPrologue {
				chunks = append(chunks, splitJSON(text[start:offset], startLine)...)
			}
			start, startLine, inPrologue = offset+len("---"), number, false
		}
		offset, number = offset+len(line), number+1
	}
	return append(chunks, splitJSON(text[start:], startLine)...)
}

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) &&
		(len(line) == 3 || strings.IndexByte(" \t\r\n", line[3]) >= 0 || line[0] == '-' && line[3] == '#')
}

// splitJSON returns a chunk for each value if text is JSON throughout, and otherwise one for all of it.
func splitJSON(text []byte, line int) []*chunk {
	whole := []*chunk{{text: text, line: line}}
	if content := bytes.TrimSpace(text); len(content) == 0 || content[0] != '{' && content[0] != '[' {
		return whole
	}
	var chunks []*chunk
	for decoder, start := stdjson.NewDecoder(bytes.NewReader(text)), int64(0); ; start = decoder.InputOffset() {
		if err := decoder.Decode(new(stdjson.RawMessage)); errors.Is(err, io.EOF) {
			return chunks
		} else if err != nil {
			return whole
		}
		c := &chunk{text: text[start:decoder.InputOffset()], line: line, isJSON: true}
		chunks, line = append(chunks, c), line+bytes.Count(c.text, []byte("\n"))
	}
}

func (c *chunk) contentLine() int {
	number := c.line
	for line := range bytes.Lines(c.text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			break
		}
		number++
	}
	return number
}

var parserFault = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

func (c *chunk) parse(file string) (any, error) {
	value, err := c.unmarshal()
	if err == nil {
		budget := MaxDocumentBytes
		value, err = normalize(value, 1, &budget)
	}
	if err == nil {
		return value, nil
	}
	// The parser has guards of its own, whose messages name no limit.
	if strings.Contains(err.Error(), "exceeded max depth of") {
		err = errTooDeep
	} else if err.Error() == "yaml: document contains excessive aliasing" {
		err = errAliases
	}
	fault := &Error{file, c.contentLine(), err.Error()}
	if parts := parserFault.FindStringSubmatch(fault.Message); parts != nil {
		fault.Message = "invalid YAML: " + parts[2]
		if line, err := strconv.Atoi(parts[1]); err == nil {
			fault.Line = c.line + line - 1
		}
		c.blameSlip(fault)
	}
	return nil, fault
}

// slips are what editors and web pages leave in YAML. They are hard to see, and the parser names only their effect.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "is indented with a tab; use spaces"},
	{regexp.MustCompile(`(^ *|:|-)\x{a0}`), "has a no-break space; use a plain one"},
	{regexp.MustCompile("^```"), "is a Markdown fence; remove it"},
}

// blameSlip names a slip on the line of a fault, or on one next to it.
func (c *chunk) blameSlip(fault *Error) {
	number := c.line
	for line := range bytes.Lines(c.text) {
		for _, slip := range slips {
			if number >= fault.Line-1 && number <= fault.Line+1 && slip.pattern.Match(line) {
				fault.Message += fmt.Sprintf(": line %d %s", number, slip.advice)
				return
			}
		}
		number++
	}
}

// unmarshal uses the parser that kubectl does, so that words such as "yes" mean the same here.
func (c *chunk) unmarshal() (value any, err error) {
	if err := CheckSize(c.text); err != nil {
		return nil, err
	}
	if c.isJSON {
		err = json.Unmarshal(c.text, &value)
		return value, err
	}
	value, err = c.unmarshalYAML(true)
	if _, c.repeatsKeys = errors.AsType[*yaml.TypeError](err); c.repeatsKeys {
		return c.unmarshalYAML(false)
	}
	return value, err
}

func (c *chunk) unmarshalYAML(strict bool) (value any, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(c.text))
	decoder.SetStrict(strict)
	// The parser stops where a document ends. Only reading on shows whether text was left over.
	if err = decoder.Decode(&value); err == nil {
		if err = decoder.Decode(new(any)); err == nil {
			err = errors.New("two documents need a line with --- between them")
		}
	}
	if errors.Is(err, io.EOF) {
		return value, nil
	}
	return nil, err
}

// normalize returns a value as if it had been through JSON. Aliases share memory until then, so it charges every
// use of one to the budget.
func normalize(value any, depth int, budget *int) (_ any, err error) {
	if text, isText := value.(string); isText {
		*budget -= len(text)
	}
	if *budget--; *budget < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case map[any]any:
		return normalizeMap(v, depth, budget)
	case map[string]any:
		return normalizeMap(v, depth, budget)
	case []any:
		if depth > MaxNesting {
			return nil, errTooDeep
		}
		items := make([]any, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			items[i], err = normalize(v[i], depth+1, budget)
		}
		return items, err
	case int:
		return int64(v), nil
	case uint64:
		return float64(v), nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("%v is not a number that JSON can hold; put it in quotes", v)
		}
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int64(v), nil
		}
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	}
	return value, nil
}

func normalizeMap[K comparable](fields map[K]any, depth int, budget *int) (map[string]any, error) {
	if depth > MaxNesting {
		return nil, errTooDeep
	}
	normal := make(map[string]any, len(fields))
	for key, value := range fields {
		name, isText := any(key).(string)
		if !isText {
			name = fmt.Sprint(key)
		}
		if _, taken := normal[name]; taken || any(key) == nil {
			return nil, fmt.Errorf("the key %s is null or ambiguous; put it in quotes", name)
		}
		*budget -= len(name)
		var err error
		if normal[name], err = normalize(value, depth+1, budget); err != nil {
			return nil, err
		}
	}
	return normal, nil
}

// UTF8 drops a byte-order mark, and decodes the text if the mark says UTF-16.
func UTF8(text []byte) []byte {
	if len(text) == 0 || text[0] < 0xef { // No mark starts so, and a large file is not copied.
		return text
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	return text
}
