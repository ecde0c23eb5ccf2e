package schedule

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/cel/environment"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// celCostLimit bounds one expression on one cluster. It is a tenth of what the API server allows a validation
// rule, because an expression runs once for every cluster in the fleet.
const celCostLimit = 100_000

var celEnv = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(
		cel.Variable("managedCluster", object),
		cel.Function("scores", cel.MemberOverload("cluster_scores",
			[]*cel.Type{object, cel.StringType}, cel.ListType(cel.DynType), cel.BinaryBinding(celScores))),
		cel.Function("parseJSON", cel.MemberOverload("string_parse_json",
			[]*cel.Type{cel.StringType}, cel.DynType, cel.UnaryBinding(celParseJSON))),
	)
})

func compileCEL(expression string) (func(*view, *Cluster) bool, error) {
	env, err := celEnv()
	if err != nil {
		return nil, fmt.Errorf("preparing CEL: %w", err)
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s", first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("must give true or false, not %s", result)
	}
	program, err := env.Program(ast, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, err
	}
	return func(v *view, c *Cluster) bool {
		fields := types.NewStringInterfaceMap(types.DefaultTypeAdapter, c.celFields())
		result, _, err := program.Eval(map[string]any{"managedCluster": celCluster{fields, v, c.Name}})
		return err == nil && result == types.True
	}, nil
}

func (c *Cluster) celFields() map[string]any {
	c.convert.Do(func() {
		object := c.object
		if object == nil {
			object = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: c.Name, Labels: c.Labels}}
		}
		// An API type always converts.
		c.fields, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	})
	return c.fields
}

// celCluster is the managedCluster variable: the object's fields, and the way to its scores.
type celCluster struct {
	traits.Mapper
	view *view
	name string
}

func celScores(receiver, resource ref.Val) ref.Val {
	c, ok := receiver.(celCluster)
	if !ok {
		return types.NewErr("only managedCluster has scores")
	}
	var scores []any
	for _, score := range c.view.validScores(c.name, fmt.Sprint(resource.Value())) {
		scores = append(scores, map[string]any{"name": score.Name, "value": score.Value, "quantity": score.Value})
	}
	return types.DefaultTypeAdapter.NativeToValue(scores)
}

func celParseJSON(text ref.Val) ref.Val {
	var value any
	if err := json.Unmarshal(fmt.Append(nil, text.Value()), &value); err != nil {
		return types.WrapErr(err)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}
