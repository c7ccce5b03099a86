"""Turkish."""

from . import Language

TABLE = Language(
    stop="""
        bir bu su o ben benim biz bizim sen senin ve veya ama ile icin gibi mi mu de da ne nedir
        neden nasil nerede kim kac hangi kadar zaman var yok cok daha
    """,
    everyday="merhaba selam tesekkurler tamam evet hayir iyi guzel lutfen simdi bugun",
    own="ben benim biz bizim",
    negations="degil yok hic",
    endings="""
        larindan lerinden larini lerini larin lerin sini sunu lari leri lar ler nin nun dan den tan
        ten si su yi yu in un da de ta te i u
    """,
    letters="ığşİ",
    months="ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik",
    weekdays="pazartesi sali carsamba persembe cuma cumartesi pazar",
    near_days="evvelsi_gun dun bugun yarin obur_gun",
    yearly="dogum",
)
