"""all-MiniLM-L6-v2 behind a loopback server. Needs onnxruntime, tokenizers and huggingface_hub."""

import json
from pathlib import Path

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from fake_server import Server

MODEL = "Xenova/all-MiniLM-L6-v2"


def serve():
    """Start the server. Return the environment that points mem-bridge at it."""
    stored = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())
    tokenizer = Tokenizer.from_str(json.dumps(stored | {"padding": None, "truncation": None}))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def embed(text):
        ids = numpy.array([list(tokenizer.encode(text).ids)[:256]])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return session.run(None, inputs)[0][0].mean(axis=0).tolist()

    server = Server(lambda texts: [embed(text) for text in texts])
    return {"EMBEDDING_URL": server.url, "EMBEDDING_MODEL": MODEL}
