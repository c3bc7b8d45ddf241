package model

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/svm/svm/internal/chat"
	"github.com/svm/svm/internal/plantree"
	"github.com/svm/svm/ir"
	"github.com/svm/svm/vm"
)

// Every tool's definition is paid for on every turn, at some fifty tokens of
// wrapping each. So a menu of operators is one tool, with a line for each.

// menuSize is the number of operators from which one tool is the cheaper form.
const menuSize = 3

func isOperator(tool vm.Tool) bool {
	return !slices.Contains(plantree.Tools(), tool.Name)
}

// ownName names a tool that svm adds, keeping clear of the operators.
func (d dialogue) ownName(name string) string {
	for slices.ContainsFunc(d.slot.Tools, func(t vm.Tool) bool { return t.Name == name }) {
		name += "_"
	}
	return name
}

func (d dialogue) finishName() string { return d.ownName("finish") }

func (d dialogue) menuName() string { return d.ownName("use") }

// nativeTools returns the slot's tools as the provider is told of them.
func (d dialogue) nativeTools() []chat.Tool {
	var tools []chat.Tool
	var menu []string
	operators := len(slices.DeleteFunc(slices.Clone(d.slot.Tools), func(t vm.Tool) bool { return !isOperator(t) }))
	for _, tool := range d.slot.Tools {
		if tool.Spare {
			continue
		}
		t := typeOf(tool.Schema)
		if operators >= menuSize && isOperator(tool) && !slices.ContainsFunc(t.Properties, isExplained) {
			menu = append(menu, tool.Name+ir.Signature(t)+" "+tool.Description)
			continue
		}
		t.AdditionalProperties = nil // the guest enforces it
		if tool.Name == "read" {
			t.Properties = t.Properties[:min(len(t.Properties), 1)] // a result that is cut short tells of the rest
		}
		schema, _ := json.Marshal(t)
		tools = append(tools, chat.Tool{Name: tool.Name, Description: tool.Description, Schema: schema})
	}
	if menu != nil {
		tools = append(tools, chat.Tool{
			Name: d.menuName(), Description: strings.Join(menu, "\n"),
			Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object"}},"required":["name"]}`),
		})
	}
	return append(tools, chat.Tool{
		Name: d.finishName(), Description: "End, along with your last calls. {{output}} becomes what the last printed.",
		Schema: json.RawMessage(`{"type":"object","properties":{"result":` + string(d.slot.Schema) + `},"required":["result"]}`),
	})
}

// isExplained reports whether a parameter has more to it than a line of a menu shows.
func isExplained(param ir.Field) bool {
	return param.Type.Description != "" || param.Type.Pattern != ""
}
