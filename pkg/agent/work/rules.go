package work

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/lru"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/axlefleet/axle/pkg/agent/applier"
)

const (
	// costLimit is what Kubernetes allows one expression, about a tenth of a second.
	costLimit    = 1_000_000
	keptCompiled = 256
)

var (
	environment = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(
			cel.Variable("object", cel.DynType), cel.Variable("result", cel.BoolType),
			cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Sets(),
			library.Lists(), library.Regex(), library.URLs(), library.Quantity(), library.IP(), library.CIDR(), library.Format(), library.SemverLib(),
			cel.Function("hasConditions", cel.Overload("has_conditions", []*cel.Type{cel.DynType}, cel.BoolType, cel.UnaryBinding(hasConditions))),
		)
	})
	programs = lru.New(keptCompiled)
)

// hasConditions tells whether a status has any conditions.
func hasConditions(status ref.Val) ref.Val {
	fields, ok := status.(traits.Mapper)
	if !ok {
		return types.False
	}
	found, _ := fields.Find(types.String("conditions"))
	conditions, ok := found.(traits.Lister)
	return types.Bool(ok && conditions.Size() != types.IntZero)
}

func compile(expression string) (cel.Program, error) {
	if program, ok := programs.Get(expression); ok {
		return program.(cel.Program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit))
	if err == nil {
		programs.Add(expression, program)
	}
	return program, err
}

func evaluate[T any](expression string, object map[string]any, result bool) (T, error) {
	var typed T
	program, err := compile(expression)
	if err != nil {
		return typed, err
	}
	value, _, err := program.Eval(map[string]any{"object": object, "result": result})
	if err != nil {
		return typed, fmt.Errorf("%s: %w", expression, err)
	}
	typed, ok := value.Value().(T)
	if !ok {
		return typed, fmt.Errorf("%s: the result is not a %T", expression, typed)
	}
	return typed, nil
}

// evaluateRules sets a manifest's conditions from its rules. Complete, once true, stays so.
func (c *conditions) evaluateRules(r applier.Result, rules []workv1.ConditionRule) {
	var kinds []string
	for _, rule := range rules {
		kind := rule.Condition
		if kind == "" {
			kind = workv1.ManifestComplete
		}
		// The server would refuse the whole status for a type of another form.
		if len(validation.IsQualifiedName(kind)) > 0 {
			kind, rule.Type = "InvalidRule", ""
		}
		kinds = append(kinds, kind)
		if done := meta.FindStatusCondition(c.list, kind); kind == workv1.ManifestComplete && done != nil && done.Status == metav1.ConditionTrue {
			c.set(kind, true, done.Reason, done.Message)
			continue
		}
		holds, reason, message := evaluateRule(r, kind, rule)
		c.set(kind, holds, reason, message)
	}
	c.dropRules(func(kind string) bool { return slices.Contains(kinds, kind) })
}

func evaluateRule(r applier.Result, kind string, rule workv1.ConditionRule) (holds bool, reason, message string) {
	switch {
	case rule.Type == workv1.WellKnownConditionsType && (kind != workv1.ManifestComplete || !r.Runs()):
		return false, workv1.ConditionRuleInvalid, fmt.Sprintf("%s has no well-known condition %s", r.Manifest.GetKind(), kind)
	case rule.Type != workv1.WellKnownConditionsType && (rule.Type != workv1.CelConditionExpressionsType || len(rule.CelExpressions) == 0):
		return false, workv1.ConditionRuleInvalid, fmt.Sprintf("The rule for %q needs a valid condition type, and CEL expressions", rule.Condition)
	case r.Live == nil:
		return false, workv1.ConditionRuleEvaluated, "The object does not exist"
	}
	object := visible(r)
	holds = true
	if rule.Type == workv1.WellKnownConditionsType {
		holds, _ = applier.Ended(r.Live)
		rule.CelExpressions = nil
	}
	for _, expression := range rule.CelExpressions {
		var err error
		if holds, err = evaluate[bool](expression, object, false); err != nil {
			return false, workv1.ConditionRuleExpressionError, err.Error()
		} else if !holds {
			break
		}
	}
	message = rule.Message
	if rule.MessageExpression != "" {
		computed, err := evaluate[string](rule.MessageExpression, object, holds)
		if err != nil {
			return holds, workv1.ConditionRuleExpressionError, err.Error()
		} else if computed != "" {
			message = computed
		}
	}
	return holds, workv1.ConditionRuleEvaluated, message
}
