package template

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// library holds every function that a template may call and that has to be metered.
var library = func() map[string]any {
	functions := sprig.GenericFuncMap()
	for _, reachesOutside := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, reachesOutside)
	}
	functions["toYaml"] = toYAML
	// The built-ins that build strings, named here so that they are metered too.
	functions["print"], functions["printf"], functions["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	functions["html"], functions["js"], functions["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	return functions
}()

// builtins names the rest of text/template's own functions, for the parser.
var builtins = map[string]any{
	"and": true, "or": true, "not": true, "len": true, "index": true, "call": true,
	"eq": true, "ne": true, "lt": true, "le": true, "gt": true, "ge": true,
}

// volatile lists the functions whose result depends on chance, the clock or the order of a map.
var volatile = []string{
	"now", "ago", "date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone", "durationRound",
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randInt", "randBytes", "shuffle", "uuidv4", "keys", "values",
	"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey",
	"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// oneLine is a JSON string that the YAML encoder prints on one line, with nothing in it that could end a scalar.
var oneLine = regexp.MustCompile(`^"([\w./:+@=%~*-]*|\w[\w ./()-]{0,40})"$`)

// toYAML encodes v by its JSON names. Awkward strings are double-quoted, where the encoder would spread them over
// lines that are only right at the indentation it assumes.
func toYAML(v any) (string, error) {
	encoded, err := json.Marshal(v)
	if err != nil {
		return "", err
	}
	var awkward hidden
	encoded = quoted.ReplaceAllFunc(encoded, func(literal []byte) []byte {
		var text string
		if oneLine.Match(literal) || json.Unmarshal(literal, &text) != nil {
			return literal
		}
		return strconv.AppendQuote(nil, awkward.hide(strconv.Quote(text)))
	})
	if encoded, err = yaml.JSONToYAML(encoded); err != nil {
		return "", err
	}
	return awkward.reveal(strings.TrimSuffix(string(encoded), "\n")), nil
}
