"""The Indonesian words that the rules know. Most rules ignore their case."""

# Titles, ranks, company forms and parts of addresses, which a name follows.
BEFORE_NAMES = (
    "Aiptu AKBP AKP Alm Bp Bpk Brigjen Bripda Bripka Briptu Capt CV Dok Dr Dra Drg Drh Drs Ds Dsn "
    "Fa Gg Hj Inf Ipda Iptu Ir Irjen Jend Jl Jln Kab Kapt Kec Kel KH Kol Kombes Komjen Kompol Kp "
    "Letda Letjen Letkol Lettu Mayjen Mgr Moch Moh Mr Mrs Ms Mt Muh Nn No Ny PD Pdt Pj Pjs Plh "
    "Plt Pol Prof Prov PT Purn Rd Sdr Sdri Serda Sertu St Tb Tgk Tn UD Univ Ust Vs Yth"
)
BEFORE_NUMBERS = (
    "Ags Agt Agu Apr Bln Des Ext Fax Feb Hal Hlm HP Jan Jul Jun Kav Km Lt Maks Mar Max Min No Nov "
    "Okt Pkl Psl Rp RT RW Sep Sept Tel Telp Tgl Th Thn Tk Tlp Vol"
)
# Company forms, degrees and the ends of lists, which may close a sentence too.
AFTER_NAMES = (
    "Bhd Bros Co Corp Cs Dkk Dll Dsb Dst Inc Jr Lc LLC Ltd MH MM MSc MSi Plc Pte Pty Sbb "
    "Sdn SE SH Sr Tbk Tsb Ttg Yg"
)
# What a single letter follows when it is a label, and no initial.
LABELLED = (
    "akun berinisial blok gedung golongan grade grup hepatitis inisial jilid kategori kelas "
    "komisi kuartal media paket platform semester seri serie sim sosial tahap terminal tingkat "
    "tipe triwulan vitamin zona"
)
# Words that often open a sentence, and hardly ever a name.
OPENERS = (
    "Ada Adapun Akan Akhirnya Akibatnya Alhasil Apabila Apalagi Artinya Bahkan Begitu Berdasarkan "
    "Berikut Dalam Dan Dapatkan Dari Demikian Dengan Di Dia Dijelaskan Dikatakan Diketahui "
    "Dikutip Dilansir Ditambahkan Hal Hingga Ia Ini Itu Jadi Jika Jumlah Kalau Kami Karena "
    "Kemudian Kendati Ketika Kini Kita Lalu Lantas Maka Menurut Menurutnya Mereka Meski Meskipun "
    "Misalnya Namun Oleh Pada Padahal Para Pasalnya Saat Saya Sebab Sebagai Sebanyak Sebelumnya "
    "Sedangkan Sehingga Sejak Sejumlah Selain Selama Selanjutnya Sementara Seperti Setelah Tapi "
    "Terkait Tetapi Total Untuk"
)
OFFICES = (
    "Analis CEO Chief Director Direktur Dirut Ekonom Head Kepala Komisaris Manajer President "
    "Presiden Secretary Sekretaris"
)
SPEECH_VERBS = (
    "imbuh imbuhnya jelas jelasnya kata katanya lanjut lanjutnya papar paparnya seru serunya "
    "tambah tambahnya tanya tanyanya tegas tegasnya tutur tuturnya ucap ucapnya ujar ujarnya "
    "ungkap ungkapnya"
)
NEVER_LAST = (
    "atau bagi bahwa berkata dalam dan dari dengan di ialah ke kepada mengatakan oleh pada seperti "
    "untuk yang"
)
NEVER_FIRST = "Barat Raya Selatan Tenggara Timur Utara"
# What a headline leaves in lower case.
SMALL_WORDS = (
    "agar akan ala antara atas atau bagi buat dalam dan dari del demi dengan di hingga jadi jika "
    "karena ke kepada lewat of oleh pada per saat sampai sebagai sejak soal tak tanpa tentang "
    "terhadap terkait to untuk usai via vs yang"
)
ROMAN_NUMERALS = "I II III IV V VI VII VIII IX X XI XII"
# A sentence with one of these first, or with an auxiliary, is no headline.
TIMES = "Besok Kemarin Sekarang Tadi Tahun Pagi Siang Sore Malam Pekan"
AUXILIARIES = "sudah telah"
# What often follows a name, or comes before one, where a scraper has lost the space.
JOINING_WORDS = (
    "adalah akan atau bagi bahwa bersama bisa bukan dalam dan dapat dari dengan di hingga ini itu "
    "jadi juga karena ke kembali kepada kini masih mulai oleh pada resmi saat sebagai sejak "
    "setelah sudah tak telah tidak untuk usai vs yang"
)
DOMAINS = "com co id net org tv info io gov edu biz me ly news"
# Before a hyphen, the first of these are a part of the name, and the second are not.
NAME_PREFIXES = "Ad Al An Ar As Ash Asy At Az Co El Jean Ke Saint"
WORD_PREFIXES = "antar anti eks ex intra non pasca pra pro se"
