package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// write sends the reply as one message, streamed if the request asked for that.
func (r Reply) write(w http.ResponseWriter, req *request, turn, inputTokens int) error {
	// A streamed block opens empty, and its delta carries the value.
	block, field, value := Args{"type": "text", "text": ""}, "text", any(r.text)
	delta, stop, output := Args{"type": "text_delta", "text": r.text}, "end_turn", []byte(r.text)
	if r.tool != "" {
		input, err := json.Marshal(r.input)
		if err != nil {
			return fmt.Errorf("encode the input of %s: %w", r.tool, err)
		}
		block = Args{"type": "tool_use", "id": fmt.Sprintf("toolu_%06d", turn), "name": r.tool, "input": Args{}}
		field, value = "input", r.input
		delta, stop, output = Args{"type": "input_json_delta", "partial_json": string(input)}, "tool_use", input
	}
	usage := Args{"input_tokens": inputTokens, "output_tokens": tokens(output)}
	message := Args{
		"type": "message", "id": fmt.Sprintf("msg_%06d", turn), "role": "assistant", "model": req.Model,
		"content": []Args{}, "stop_reason": nil, "stop_sequence": nil, "usage": usage,
	}

	if !req.Stream {
		block[field] = value
		message["content"], message["stop_reason"] = []Args{block}, stop
		writeJSON(w, http.StatusOK, message)
		return nil
	}

	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []Args{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": Args{"stop_reason": stop, "stop_sequence": nil}, "usage": usage},
		{"type": "message_stop"},
	} {
		data, err := json.Marshal(event)
		if err != nil {
			return fmt.Errorf("encode %s: %w", event["type"], err)
		}
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
	return nil
}
