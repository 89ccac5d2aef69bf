package kernel

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/secret"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/wire"
)

type execution struct {
	Code         string            `json:"code"`
	Silent       bool              `json:"silent"`
	StoreHistory bool              `json:"store_history"`
	StopOnError  bool              `json:"stop_on_error"`
	Expressions  map[string]string `json:"user_expressions"`
}

func (k *kernel) execute(serving context.Context, request *wire.Request) (object, error) {
	asked := execution{StoreHistory: true, StopOnError: true}
	if err := json.Unmarshal(request.Content, &asked); err != nil {
		return nil, err
	}
	resultName := ""
	echoed := cell.Conceal(asked.Code)
	if asked.StoreHistory && !asked.Silent {
		k.executionCount++
		k.history = append(k.history, secret.InSQL(echoed))
		resultName = "_" + strconv.Itoa(k.executionCount)
	}
	ctx, done := k.interruptible(serving)
	defer done()
	to := notebook{executionCount: k.executionCount, publish: func(msgType string, content object) {
		if !asked.Silent {
			k.sockets.IOPub.Publish(request, msgType, content)
		}
	}}
	to.publish("execute_input", object{"code": secret.Masked(echoed), "execution_count": k.executionCount})

	id, deleted := cellsOf(request, asked.Code)
	for _, cleared := range append(deleted, id) {
		k.screen.clear(ctx, k.backend, cleared)
	}
	failure := runCell(ctx, k.backend, asked.Code, resultName, &watchedCell{notebook: to, id: id, screen: &k.screen})
	if failure == nil {
		return object{
			"status": "ok", "execution_count": k.executionCount, "payload": []object{},
			"user_expressions": k.evaluate(ctx, asked.Expressions),
		}, nil
	}
	if asked.StopOnError && !asked.Silent {
		awaitQuiet(serving, k.sockets.Shell)
		k.failed = &failedCell{request: request, reported: time.Now()}
	}
	to.publish("error", errorContent(failure))
	reply := errorReply(failure)
	reply["execution_count"] = k.executionCount
	return reply, nil
}

// evaluate answers the scalar expressions that a client may attach to a cell.
func (k *kernel) evaluate(ctx context.Context, expressions map[string]string) object {
	answers := object{}
	for name, expression := range expressions {
		var last lastOutput
		if failure := runCell(ctx, k.backend, "SELECT "+expression, "", &last); failure != nil {
			answers[name] = errorReply(failure)
		} else {
			answers[name] = object{"status": "ok", "data": last.data, "metadata": object{}}
		}
	}
	return answers
}

type lastOutput struct{ output }

func (l *lastOutput) show(o output)    { l.output = o }
func (*lastOutput) warn(string)        {}
func (*lastOutput) isNews(string) bool { return false }

func errorContent(e *sqlerr.Error) object {
	return object{
		"ename": e.Class, "evalue": strings.TrimSpace(e.Message + " " + e.Hint), "traceback": display.Error(e, true),
	}
}

func errorReply(e *sqlerr.Error) object {
	reply := errorContent(e)
	reply["status"] = "error"
	return reply
}

// notebook publishes the outputs of one request.
type notebook struct {
	publish        backend.Publish
	executionCount int
}

func (n notebook) show(o output) {
	content := object{"data": o.data, "metadata": outputMetadata(o.columns)}
	if o.isResult {
		content["execution_count"] = n.executionCount
		n.publish("execute_result", content)
	} else {
		n.publish("display_data", content)
	}
}

func (n notebook) warn(message string) {
	n.publish("stream", object{"name": "stderr", "text": message + "\n"})
}

func outputMetadata(columns []types.Field) object {
	if columns == nil {
		return object{}
	}
	described := make([]object, len(columns))
	for i, column := range columns {
		described[i] = object{"name": column.Name, "type": column.Type.String()}
	}
	return object{"matchbook": object{"columns": described}}
}
