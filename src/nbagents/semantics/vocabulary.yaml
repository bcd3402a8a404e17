# Words in column names that tell what a column is. A word in Latin letters must match a whole word of the
# name, which may have a plural s unless it is a code; any other may stand anywhere in it.

# Numbers that only name or place something. They are neither summed nor averaged.
code: >-
  id ids uid uuid guid key code codes zip zipcode postal postcode fips sku isbn ean upc pin phone index idx unnamed row
  rank ranking position lat latitude lon lng long longitude coord easting northing year yr fy month week
  period weekday quarter day hour date datetime timestamp epoch dir direction version serial ticket invoice status
  plz postleitzahl nummer kennung rang jahr monat woche datum breitengrad längengrad
  번호 코드 아이디 순위 연도 년도 위도 경도 날짜 编号 编码 代码 邮编 排名 年份 纬度 经度 日期 番号 コード 順位 年度 緯度 経度
# Last words that make a name a code: "order no", but not "no of orders".
code_ending: no nr num number time type class category
year: year yr fy date time period jahr 연도 년도 年
# Words that make any quantity one to average.
relative: >-
  avg average mean median min max minimum maximum per rate ratio pct percent percentage share margin
  cumulative cum running ytd log balance score durchschnitt pro anteil quote
  평균 비율 율 률 당 잔액 平均 率 比例 余额 割合 残高
# Quantities to average unless the name also says that they are a total.
level: >-
  price age temperature temp discount level stock inventory salary wage income limit
  preis alter temperatur bestand rabatt 가격 단가 나이 온도 재고 价格 单价 年龄 温度 库存 価格 単価 年齢 在庫
total: total sum subtotal gesamt summe 총 합계 总 合计 合計 総
money: >-
  revenue sales amount turnover gmv profit spend spending cost expense charge payment damage
  umsatz betrag erlös gewinn kosten ausgaben 매출 금액 비용 이익 销售额 金额 收入 成本 利润 売上 金額 費用 利益
quantity: >-
  qty quantity count units items orders volume votes visits clicks impressions views sessions trades deaths
  cases downloads menge anzahl stück 수량 건수 판매량 数量 销量 次数 件数
# Measures that a table is usually about, the first list before money and the second after it.
headline: close closing schlusskurs 종가 收盘 終値
notable: >-
  price wage salary income value score rating temperature temp duration weight
  preis wert gehalt temperatur 가격 점수 온도 价格 评分 温度 価格 気温
secondary: prev previous last old imputed tax shipping
outcome: >-
  returned return refunded churn churned survived converted cancelled canceled default fraud won success
  late clicked target outcome retoure storniert 반품 취소 이탈 退货 取消 流失 返品 解約
grouping: >-
  category segment region channel department type class group state country plan tier
  kategorie kanal gruppe land 카테고리 분류 지역 채널 类别 地区 渠道 カテゴリ 地域
entity: >-
  product customer client item sku account supplier vendor store brand user
  produkt kunde artikel 상품 제품 고객 产品 商品 客户 製品 顧客
