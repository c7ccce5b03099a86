"""all-MiniLM-L6-v2 behind a loopback server. See docs/benchmarks.md for what it needs."""

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from fake_server import Server

MODEL = "Xenova/all-MiniLM-L6-v2"


def serve():
    """Start the server. Return the environment that points mem-bridge at it."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)

    def embed(text):
        ids = numpy.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return session.run(None, inputs)[0][0].mean(axis=0).tolist()

    server = Server(lambda texts: [embed(text) for text in texts])
    return {"EMBEDDING_URL": server.url, "EMBEDDING_MODEL": MODEL}
