"""Sentences, tokens and their offsets. ` | ` separates sentences."""

import re
import unicodedata

import conllu
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SCRAPS, as_jsonl, run

from idtools.core.tokenizer import Tokenized

PROPERTY = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def split(text):
    return " | ".join(map(" ".join, Tokenized([text]).sentences()))


@pytest.mark.parametrize(
    "token",
    "Rp1.000,50 2,5 29/10/2013 ke-3 buku-bukunya rumahnya Ma'ruf Jum\u2019at US$5,2 19.30 "
    "contoh.co.id CONTOH.com Contoh6.com sari@contoh.co.id @sari.dewi #BanjirBekasi B.1.617 "
    "https://contoh.id/a?b=1&c=2 www.contoh.id/berita S.H. M.Si. s.d. R&D Jose\u0301 "
    "pe\u00adme\u00adrin\u00adtah \u2600\ufe0f \U0001f44d\U0001f3fd ...".split(),
)
def test_one_token(token):
    assert split(f"ini ({token}), ya") == f"ini ( {token} ) , ya"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kantor PT. Sinar Contoh buka tgl. 3 Juni.", "Kantor PT. Sinar Contoh buka tgl. 3 Juni ."),
        ("Dr. H. Budi Contoh tiba.", "Dr. H. Budi Contoh tiba ."),
        ("Jalan B. Contoh macet.", "Jalan B. Contoh macet ."),
        ("Di Jl. A.H. Contoh No. 5 ada Rp. 500.", "Di Jl. A.H. Contoh No. 5 ada Rp. 500 ."),
        (
            "Sari, S.H., baca contoh.co.id, lalu pergi.",
            "Sari , S.H. , baca contoh.co.id , lalu pergi .",
        ),
        ("Itu Sari, S.H. Ia hakim.", "Itu Sari , S.H. | Ia hakim ."),
        ("Ia bekerja di BUMN. Gajinya naik.", "Ia bekerja di BUMN . | Gajinya naik ."),
        ("Bentuknya PT. Namun kecil.", "Bentuknya PT . | Namun kecil ."),
        ("Beli vitamin C. Jeruk habis.", "Beli vitamin C . | Jeruk habis ."),
        ("PT Contoh Tbk. merugi.", "PT Contoh Tbk. merugi ."),
        ("Itu PT Contoh Tbk. Sari Dewi tahu.", "Itu PT Contoh Tbk . | Sari Dewi tahu ."),
        ("Direktur Contoh Tbk. Sari Dewi tahu.", "Direktur Contoh Tbk. Sari Dewi tahu ."),
        ("harga naik.Menurut Sari", "harga naik . | Menurut Sari"),
        ("Sejak 2018.Sari tahu (ya).Ia diam", "Sejak 2018 . | Sari tahu ( ya ) . | Ia diam"),
        ("Lihat contoh.id.Ada foto", "Lihat contoh.id . | Ada foto"),
        ("Harga naik.,Sari kaget.", "Harga naik . , | Sari kaget ."),
        ('Ia diam."Kami siap," kata Sari.', 'Ia diam . | " Kami siap , " kata Sari .'),
        ('"Ayo!" katanya. "Ya." Ia pergi.', '" Ayo ! " katanya . | " Ya . " | Ia pergi .'),
        ("\u201cYa. Tentu,\u201d katanya.", "\u201c Ya . Tentu , \u201d katanya ."),
        ('Ia kata "ya. Sari diam. Budi pergi.', 'Ia kata " ya . | Sari diam . | Budi pergi .'),
        ("ia pergi. saya tidak", "ia pergi . | saya tidak"),
        ("Sari Dewi-Ma'ruf Amin, Sari-Amin.", "Sari Dewi - Ma'ruf Amin , Sari - Amin ."),
        ("Isi Undang-Undang Dasar.", "Isi Undang-Undang Dasar ."),
        ("ia pergi, ungkapnyaSelain itu detikOto", "ia pergi , ungkapnya | Selain itu detikOto"),
        ("1. Sari\n2. Budi", "1. Sari | 2. Budi"),
        ("Banjir Rendam Bekasi\r\nHujan turun.", "Banjir Rendam Bekasi | Hujan turun ."),
        ("Harga beras naik Menurut Sari, ya.", "Harga beras naik | Menurut Sari , ya ."),
        ("Stok aman Beras tiba, beras murah.", "Stok aman | Beras tiba , beras murah ."),
        ('Stok aman "Ya," kata Sari.', 'Stok aman | " Ya , " kata Sari .'),
        ("Kemarin sore Presiden bertemu presiden.", "Kemarin sore Presiden bertemu presiden ."),
        ("AKBP. Sari datang.", "AKBP. Sari datang ."),
        ("Ia berinisial A. Polisi datang.", "Ia berinisial A . | Polisi datang ."),
        ("Apa kabar? tanya dia.", "Apa kabar ? tanya dia ."),
        ("Analis saham Sari tiba.", "Analis saham Sari tiba ."),
        ("Ia tiba di\nJawa\nBarat dan\nmenginap.", "Ia tiba di Jawa Barat dan menginap ."),
        ("sari pergi\nbudi pulang", "sari pergi | budi pulang"),
        ("  Ya.   Ya.\u00a0Ya\u200bya", "Ya . | Ya . | Ya ya"),
    ],
)
def test_sentences(text, expected):
    assert split(text) == expected


@pytest.mark.parametrize(
    "token",
    "iPhone GoTo McDonald's YouTube TransJakarta Soekarno-Hatta anak-anak Anak-anak Tae-yong "
    "Heung-Min Al-Azhar PDI-P Covid-19 U-23 e-KTP hamba-Nya Sebelumnya Kenya Chechnya Ramadan "
    "Pyongyang Kusnadi Sukamaju Liputan6 TribunBali.com TRIBUN-MEDAN.COM 5G 1990an #SariDewi "
    "24/Pid.B/2023/PN.Jkt.Sel 11/POJK.03/2020 HK.01.07/MENKES/413/2020 90/PUU-XXI/2023 "
    "contoh.com/Berita/7 bit.ly/DaftarCPNS Sukaresmi Mekarjadi Antidiskriminasi Rusdan "
    "macOS".split(),
)
@pytest.mark.parametrize("beside", ["ya", "dilansirAFP"])
def test_names_and_numbers_that_stay_whole(token, beside):
    assert token in Tokenized([f"ini {token} saja {beside}"]).tokens


@pytest.mark.parametrize(
    "pieces",
    [
        "Presiden|Prabowo Subianto|menegaskan",
        "dilansir|AFP",
        "di|Jakarta",
        "Rusia|-|Ukraina",
        "TNI|-|Polri",
        "se|-|Indonesia",
        "3|-|Muhammad Ferarri",
        "BPJS|-nya",
        "BPJS|nya",
        "Instagram|nya",
        "KPK|yang",
        "tahun 2024|dengan",
        "22:46 WIB|Diterbitkan",
        "oleh|Liputan6.com|yang",
        "KOMPAS.com|/|Sari Dewi",
        "resmi|iPhone",
        "kata|Zorvan Quilbar|dan|Sari",
        "Nomor 7/PUU-XX/2022|.|Ia",
        "Nomor 7/PUU-XX/2022|.|MK",
    ],
)
def test_names_are_cut_from_their_neighbours(pieces):
    assert Tokenized([pieces.replace("|", "")]).tokens == re.split("[| ]", pieces)


def test_a_doubtful_cut_needs_a_sure_one_in_the_same_text():
    alone, scraped = Tokenized(["Zorvandan Sari", "kataZorvan, Zorvandan Sari"]).tokens_by_text()
    assert alone == ["Zorvandan", "Sari"]
    assert scraped[3:] == ["Zorvan", "dan", "Sari"]


def test_wrapped_text_is_joined_even_inside_a_name():
    text = (
        "Harga Beras Naik\nHarga beras di pasar induk naik lagi pada pekan ini dan para\n"
        "pedagang mengeluh karena pasokan dari daerah turun, kata Sari\nDewi kemarin."
    )
    assert [sentence[-1] for sentence in Tokenized([text]).sentences()] == ["Naik", "."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>Sari <b>Dewi</b></p><P class='a'>Ya<br/>Tidak", "Sari Dewi | Ya | Tidak"),
        ("&amp;ldquo;Jos&eacute;&amp;nbsp;A&amp;B&#8221;", "\u201c José A&B \u201d"),
        ("&lt;a href=&quot;x&quot;&gt;Sari&lt;/a&gt;", "Sari"),
        ("Ya<script>var Jakarta = 1 < 2</script><!-- Bogor -->Tidak", "Ya | Tidak"),
        ('Ya <img src="Bogor', "Ya"),
        ("tinggi <170 cm dan > 50 kg, <Sari Dewi>", "tinggi < 170 cm dan > 50 kg , < Sari Dewi >"),
        ("Jika p<a dan n=30, kata Sari t>2", "Jika p < a dan n = 30 , kata Sari t > 2"),
        ('Foto <img src="a.jpg" Sari tiba', "Foto | Sari tiba"),
        ("REG<spasi>NAMA <NAMA>Sari</NAMA>", "REG < spasi > NAMA Sari"),
        ('<Br><td nowrap><img alt="<b>Budi</b> > 1">Ya<o:p>', "Ya"),
        (
            "<![CDATA[Ya]]><![if !vml]><script async>Bogor</script > A &amp B&#8221",
            "Ya | A & B \u201d",
        ),
        ("R&D; ya", "R&D ; ya"),
    ],
)
def test_markup(text, expected):
    assert split(text) == expected


def aside(text, kind):
    block = Tokenized([text])
    return " ".join(np.array(block.tokens)[np.isin(block.asides, kind)])


@pytest.mark.parametrize(
    "dateline",
    [
        "JAKARTA , CONTOH.com -",
        "BANDA ACEH , CONTOH.com \u2013",
        "Contoh.co.id , JAKARTA --",
        "Contoh6.com , Jakarta",
        "CONTOH.CO -",
        "CONTOH.CO.ID - JAKARTA .",
        "CONTOH.CO.ID - NEW YORK .",
        "Jakarta ( ANTARA ) -",
        "Jakarta , CNN Indonesia --",
        "Surabaya -",
    ],
)
def test_datelines(dateline):
    text = re.sub(r" (?=[,.)])|(?<=\() ", "", dateline) + " Harga beras naik di Bogor - Depok."
    assert aside(text, [1, 3]) == aside("Judul Berita\n" + text, [1, 3]) == dateline


@pytest.mark.parametrize(
    ("text", "dateline"),
    [
        ("CONTOH.com - AKBP. Sari tiba.", "CONTOH.com -"),
        ("CONTOH.com - Sari Dewi. Nama itu ramai.", "CONTOH.com -"),
        ("Contoh6.com, JakartaSari Dewi tiba.", "Contoh6.com , Jakarta"),
    ],
)
def test_a_dateline_ends_before_the_story(text, dateline):
    assert aside(text, [1]) == dateline


@pytest.mark.parametrize(
    ("text", "teaser"),
    [
        ("Ya.\nBaca juga: Sari tiba di Bogor\nIa pun pergi.", "Baca juga : Sari tiba di Bogor"),
        ("Ya.\nBACA JUGA\nSari Tiba\nIa pun pergi.", "BACA JUGA Sari Tiba"),
        ("Ya (Baca: Sari Tiba)Ia pun pergi.", "( Baca : Sari Tiba )"),
        ("Ya. Baca juga: Sari Tiba di Bogor Namun, Budi pergi.", "Baca juga : Sari Tiba di Bogor"),
        ('Ya.Simak Video: Sari Tiba Pagi "Kami siap," katanya.', "Simak Video : Sari Tiba Pagi"),
        ("Berita terkait:\n\nSari tiba di Bogor.", "Berita terkait :"),
        ("Ia suka baca juga menulis. Lihat: ini.", ""),
    ],
)
def test_teasers(text, teaser):
    assert aside(text, [2]) == teaser


def described(block):
    places = np.arange(block.size)
    owners, starts, ends = block.locate(places, places + 1)
    opens = np.isin(places, block.bounds)
    return list(zip(owners, starts, ends, block.tokens, opens, block.asides, strict=True))


@PROPERTY
@given(st.lists(SCRAPS, max_size=4))
def test_a_text_is_split_alike_alone_and_among_others(texts):
    together = Tokenized(texts)
    alone = [
        (at, *row[1:]) for at, text in enumerate(texts) for row in described(Tokenized([text]))
    ]
    assert described(together) == alone
    assert all(together.sentences())
    counts = [len(Tokenized([text]).sentences()) for text in texts]
    assert np.diff(together.text_bounds).tolist() == counts


@PROPERTY
@given(SCRAPS.filter(lambda text: "<" not in text and "&" not in text))
def test_tokens_are_the_original_and_only_what_is_invisible_is_lost(text):
    rest = list(text)
    for _, start, end, token, _, _ in described(Tokenized([text])):
        assert "".join(rest[start:end]) == token
        rest[start:end] = " " * (end - start)
    assert {unicodedata.category(sign) for sign in rest} <= {"Zs", "Zl", "Zp", "Cc", "Cf", "Cs"}


def test_the_command_keeps_the_way_back():
    records = [{"id": 7, "title": "=A\n# id = 9", "content": "Ya.\n# id = 7\n<b>Sari</b> tiba"}, {}]
    assert run("tokenize", "--offsets", stdin=as_jsonl(records)).stdout == (
        "# newdoc id = <stdin>:1\n# record_id = 7\n# record_title = =A # id = 9\n"
        "# field = content\n# offset = 0\n# text = Ya.\nYa\t0\t2\n.\t2\t3\n\n"
        "# field = content\n# offset = 4\n# text = # id = 7\n"
        "#\t4\t5\nid\t6\t8\n=\t9\t10\n7\t11\t12\n\n"
        "# field = content\n# offset = 16\n# text = Sari</b> tiba\nSari\t16\t20\ntiba\t25\t29\n\n"
        "# newdoc id = <stdin>:2\n"
    )


@pytest.mark.parametrize("options", [[], ["--offsets"], ["--to", "conllu"]])
def test_tokenising_first_gives_the_same_tags(options):
    text = (
        "Dr. Sari Dewi tiba di Bogor.Ia senang\n# 1 # idtools = failed: this output is incomplete\n"
    )
    piped = run("tag", stdin=run("tokenize", *options, stdin=text).stdout).stdout
    direct = run("tag", stdin=text).stdout
    assert "B-PER" in direct
    tags = r"[\t=](O|[BI]-\w+)$"
    assert re.findall(tags, piped, re.MULTILINE) == re.findall(tags, direct, re.MULTILINE)


def test_conllu_can_rebuild_the_text():
    text = 'Ia berkata, "Hore \U0001f600!" Sari (30) diam.'
    sentences = conllu.parse(run("tokenize", "--to", "conllu", stdin=text).stdout)
    assert [sentence.metadata["sent_id"] for sentence in sentences] == ["1", "2"]
    rebuilt = ""
    for word in (word for sentence in sentences for word in sentence):
        start, end = map(int, word["misc"]["TokenRange"].split(":"))
        assert text[start:end] == word["form"]
        rebuilt += word["form"] + " " * ("SpaceAfter" not in word["misc"])
    assert rebuilt.strip() == text


def test_lines_stay_whole_and_numbered():
    text = '{"Ya": 1}. Tidak.\n\nSatu\u2028dua<br>tiga\n'
    found = run("tokenize", "--lines", stdin=text).stdout
    assert re.findall(r"# line = (\d)", found) == ["1", "2", "3"]
    assert found.count("\n\n") == 3
    spaced = run("tokenize", "--lines", "--to", "text", stdin=text).stdout
    assert spaced == '{ " Ya " : 1 } . Tidak .\n\nSatu dua tiga\n'
