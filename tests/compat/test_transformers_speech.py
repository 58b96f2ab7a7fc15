"""Whisper and Wav2Vec2, with their processors and the speech pipeline."""

import itertools
import operator
import pickle
import random

import numpy as np
import pytest

from helpers.auto_tokenizers import IS_4, AutoTokenizer, both, fresh, load_both, same, transformers

pytestmark = pytest.mark.download

torch = pytest.importorskip("torch")

WHISPER, WAV2VEC2 = "openai/whisper-tiny", "facebook/wav2vec2-base-960h"
RATE = 16000
HEARD = (
    "<|startofprev|> A prompt<|startoftranscript|><|en|><|transcribe|><|0.00|> The colour , café"
    "<|2.00|><|2.00|> twenty one 日本<|29.00|><|0.00|> again<|1.50|><|endoftext|>"
)


def hum(seconds):
    """A voice that glides between vowels."""
    time = np.arange(seconds * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(140 + 40 * np.sin(3 * time)) / RATE
    loudness = [np.exp(-((n - 6 - 4 * np.sin(7 * time)) ** 2) / 8) for n in range(1, 20)]
    sound = sum(loud * np.sin(n * phase) for n, loud in enumerate(loudness, 1))
    return (sound * np.sin(5 * time) ** 2 / 10).astype(np.float32)


def calling(method, *arguments, **options):
    return operator.methodcaller(method, *arguments, **options)


def test_whisper_decodes():
    tokenizers = both(WHISPER)
    ids = np.array(tokenizers[1].encode(HEARD, add_special_tokens=False))
    text = same(tokenizers, calling("decode", ids, skip_special_tokens=True))
    assert "<|" not in text and "prompt" not in text
    names = ["decode_with_timestamps", "output_offsets", "normalize", "basic_normalize"]
    for name, skips in itertools.product(names, [False, True]):
        same(tokenizers, calling("decode", ids, skip_special_tokens=skips, **{name: True}))
    same(tokenizers, calling("batch_decode", [ids.tolist(), [], [50257]], skip_special_tokens=True))
    assert same(tokenizers, calling("normalize", "The colour")) == "the color"


@pytest.mark.parametrize("timestamps", [False, True, "word"])
def test_whispers_chunks(timestamps):
    ids = np.array([both(WHISPER)[1].encode(HEARD, add_special_tokens=False)])
    output = {"tokens": ids, "token_timestamps": np.arange(ids.size)[None] / 4}
    options = {"return_timestamps": timestamps, "return_language": True, "time_precision": 0.02}
    assert "日本" in same(both(WHISPER), calling("_decode_asr", [output], **options))[0]


def test_whispers_first_tokens(tmp_path):
    tok, reference = tokenizers = fresh(WHISPER)
    same(tokenizers, calling("get_prompt_ids", "Dr. Who"))
    same(tokenizers, calling("get_decoder_prompt_ids", "translate", "german", no_timestamps=False))
    same(tokenizers, calling("encode", "Hallo"))
    same(tokenizers, calling("set_prefix_tokens", "fr", predict_timestamps=False))
    ids = same(tokenizers, calling("encode", "Hallo"))
    assert tok.convert_ids_to_tokens(ids[1:4]) == ["<|fr|>", "<|translate|>", "<|notimestamps|>"]
    pickle.loads(pickle.dumps(tok)).save_pretrained(tmp_path)
    for saved in load_both(tmp_path):
        assert (saved.encode("Hallo"), saved.language) == (ids, "fr")
        assert saved.normalize("colour") == reference.normalize("colour")
    assert (
        AutoTokenizer.from_pretrained(WHISPER, language="fr", task="translate").encode("Hallo")
        == ids
    )


@pytest.mark.parametrize(("name", "kind"), [(WHISPER, "Whisper"), (WAV2VEC2, "Wav2Vec2")])
def test_a_processor(name, kind, tmp_path):
    extractor = transformers.AutoFeatureExtractor.from_pretrained(name)
    processor_class = getattr(transformers, f"{kind}Processor")

    def run(tok):
        processor = processor_class(extractor, tok)
        labels = processor(audio=hum(1), text="HELLO THERE", sampling_rate=RATE)["labels"]
        processor.save_pretrained(tmp_path / type(tok).__module__)
        saved = processor_class.from_pretrained(tmp_path / type(tok).__module__)
        rows = saved(text=["A", "IT'S"], padding=True)
        return labels, processor.batch_decode([labels]), dict(rows)

    assert "THERE" in same(fresh(name), run)[1][0]


def in_pipeline(name, model, sound, **options):
    extractor = transformers.AutoFeatureExtractor.from_pretrained(name)

    def run(tok):
        task = "automatic-speech-recognition"
        listen = transformers.pipeline(task, model, tokenizer=tok, feature_extractor=extractor)
        return listen(sound, **options)

    return dict(same(both(name), run))


def test_whisper_in_the_pipeline():
    model = transformers.WhisperForConditionalGeneration.from_pretrained(WHISPER)
    options = {"max_new_tokens": 8, "num_beams": 1, "language": "en"}
    heard = in_pipeline(WHISPER, model, hum(2), return_timestamps="word", generate_kwargs=options)
    assert heard["chunks"][0]["text"].strip()


@pytest.mark.parametrize("timestamps", [None, "char", "word"])
def test_wav2vec2_in_the_pipeline(timestamps):
    """Untrained weights give letters for any sound."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.Wav2Vec2Config(num_hidden_layers=1, conv_dim=[8] * 7, **sizes)
    model = transformers.Wav2Vec2ForCTC(config).eval()
    heard = in_pipeline(WAV2VEC2, model, hum(4), return_timestamps=timestamps, chunk_length_s=2)
    assert len(heard["chunks" if timestamps else "text"]) > 1


# Version 5 ignores another delimiter.
OTHER_LETTERS = {"do_lower_case": True, "word_delimiter_token": "'" if IS_4 else "|"}


@pytest.mark.parametrize("options", [{}, OTHER_LETTERS])
def test_wav2vec2(options, tmp_path):
    tokenizers, chance = load_both(WAV2VEC2, **options), random.Random(0)
    same(tokenizers, lambda tok: [len(tok), tok.vocab_size, tok.word_delimiter_token_id])
    same(tokenizers, lambda tok: tok.tokenize("IT'S A <unk> DAY"))
    tokenizers[0].save_pretrained(tmp_path)
    saved = load_both(tmp_path)
    for pair in [tokenizers, (saved[0], tokenizers[1]), (tokenizers[0], saved[1])]:
        same(pair, lambda tok: dict(tok(["IT'S a DAY", "É"], padding=True)))
        rows = [chance.choices([0, 0, 4, 4, 7, 7, *range(34)], k=20) for _ in range(20)]
        same(pair, calling("batch_decode", rows, group_tokens=False))
        same(
            pair, calling("batch_decode", rows, output_word_offsets=True, output_char_offsets=True)
        )


def test_wav2vec2_keeps_double_letters_when_markers_are_skipped():
    tok = both(WAV2VEC2)[0]
    ids = tok.convert_tokens_to_ids(["<s>", *"HELL", "<pad>", *"LO|A", "</s>"])
    assert tok.decode(ids, skip_special_tokens=True) == "HELLO A"
