"""The few words by which a reply states, or denies, its answer, in many languages.

A reply that these do not cover is left to the judge model. Add words here, but no grammar.
"""

ANSWER = (
    *("answer", "antwort", "respuesta", "resposta", "réponse", "risposta", "antwoord", "svar"),
    *("svaret", "vastaus", "odpowiedź", "odpověď", "răspuns", "răspunsul", "válasz", "cevap"),
    *("yanıt", "jawaban", "jawabannya", "jawapan", "đáp án", "câu trả lời", "jibu", "ответ"),
    *("відповідь", "отговор", "απάντηση", "उत्तर", "जवाब", "উত্তর", "الإجابة", "الجواب", "پاسخ"),
    *("תשובה", "התשובה"),
    *(
        f"{a} {b}"
        for a in ("correct", "right", "best", "final", "my")
        for b in ("option", "choice")
    ),
    *("correct one", "right one", "best one"),
)
ANSWER_UNSPACED = ("答案", "答え", "正解", "答", "정답", "답", "คำตอบ")
"""These join the words around them with no space."""

IS = (
    *("is", "would be", "must be", "should be", "ist", "lautet", "es", "é", "est", "este", "è"),
    *("är", "er", "je", "adalah", "ialah", "là", "ni", "это", "είναι", "هي", "هو"),
    *("היא", "है"),
)
IS_UNSPACED = ("是", "为", "為", "は", "은", "는", "คือ")

WRONG = (
    *("incorrect", "wrong", "fals", "errad", "erron", "erróne", "sbagliat", "fauss", "mauvais"),
    *("неверн", "неправильн", "yanlış", "salah", "错", "錯"),
)
"""The stems of words that turn "the answer" into a wrong one."""

NOT_BEFORE = (
    *("not", "cannot", "never", "nicht", "kein", "keine", "no es", "no son", "no puede ser", "pas"),
    *("não", "non", "niet", "inte", "ikke", "nie", "bukan", "không phải", "не"),
    *("nem", "ei ole", "není", "nie jest", "nu este", "nu e", "tidak", "jibu si", "sio", "siyo"),
    *("δεν είναι", "ليس", "ليست", "לא", "אינה"),
)
NOT_BEFORE_UNSPACED = ("n't", "n’t", "不是", "不等于", "不为", "ไม่ใช่")
NOT_AFTER = ("ではあり", "ではない", "じゃな", "아니", "아닙", "değil", "नहीं", "নয়", "نیست")
"""These deny what stands before them."""

OR = (
    "or",
    "oder",
    "o",
    "ou",
    "eller",
    "lub",
    "veya",
    "atau",
    "или",
    "或",
    "或者",
    "または",
    "또는",
)
