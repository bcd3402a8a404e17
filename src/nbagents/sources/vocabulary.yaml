# Words in column names that tell what a column is. A word in Latin letters must match a whole word of the
# name, which may have a plural s unless it is a code; any other may stand anywhere in it. After a dash, it
# ends a compound word. After an equals sign, it has no plural.

# Numbers that only name or place something. They are neither summed nor averaged.
code: >-
  id ids uid uuid guid key code codes zip zipcode postal postcode fips sku isbn ean upc pin phone index idx
  unnamed row rank ranking position lat latitude lon lng long longitude coord easting northing year yr fy
  month week period weekday quarter day hour date datetime timestamp epoch dir direction version serial ticket
  invoice status konto gegenkonto sachkonto kostenstelle schlüssel plz postleitzahl nummer kennung rang jahr monat woche datum breitengrad längengrad 번호 코드 아이디
  순위 연도 년도 위도 경도 날짜 编号 编码 代码 邮编 排名 年份 纬度 经度 日期 番号 コード 順位 年度 緯度 経度 código codigo número numéro année año ano
  mois mes fecha mpan mprn mrn
# Last words that make a name a code: "order no", but not "no of orders".
code_ending: no nr num number time type class category document doc center centre org account element party belegnummer ref reference
# As its last word, these make a column of whole numbers one of labels: "Room", but not "Rooms".
numbered: >-
  room floor gate seat desk table bay aisle shelf platform terminal store shop branch site plant ward district region zone
  route machine station shift nominal office channel rep dept department team group cohort batch lot extension item method reason source drg département
  gender sex zimmer raum etage filiale maschine
  geschlecht chambre étage magasin sexe habitación tienda sucursal sexo quarto loja
# Codes only as whole numbers.
graded: index position rank ranking
year: >-
  year yr fy date time period jahr 연도 년도 年 año ano année annee
# Words that make any quantity one to average.
relative: >-
  avg average mean median min max minimum maximum per rate ratio pct percent percentage share margin
  cumulative cum running ytd log balance terms score durchschnitt pro anteil quote 평균 비율 율 률 당 잔액 平均 率 比例 余额 割合 残高
  taux tasa taxa moyenne promedio média porcentaje pourcentage
# After a slash, these make a quotient: "Cost/click", but not "Profit/loss".
divisor: >-
  conv conversion click impression impr lead result install acquisition view visit session user customer employee fte head
  capita person order transaction unit item piece pc kg tonne ton lb litre liter gallon km mile hour hr night room seat sqm
  sqft kwh share stück stk stunde std kunde kopf unité heure unidad hora cliente
# Quantities to average unless the name also says that they are a total.
level: >-
  price age temperature temp discount level stock inventory salary wage income limit preis alter temperatur
  bestand rabatt 가격 단가 나이 온도 재고 价格 单价 年龄 温度 库存 価格 単価 年齢 在庫 prix precio preço prezzo prijs âge edad idade
  -preis -bestand
total: >-
  total sum subtotal gesamt summe 총 합계 总 合计 合計 総 totale totaal -summe
money: >-
  revenue sales amount turnover gmv profit spend spending spent cost expense charge payment damage umsatz betrag
  erlös gewinn kosten ausgaben 매출 금액 비용 이익 销售额 金额 收入 成本 利润 売上 金額 費用 利益 paid fee fees freight montant ventes
  recettes coût dépense importe monto ventas ingresos gasto coste costo vendas receita custo importo vendite
  ricavi bedrag omzet tutar kwota сумма выручка brutto netto gross fare premium donation refund -betrag
  takings charged collected =discounts billed invoiced quoted unpaid arrears -umsatz -kosten -erlös -gebühr -bedrag -omzet
quantity: >-
  qty quantity count units items orders volume votes visits clicks impressions views sessions trades deaths
  cases downloads menge anzahl stück 수량 건수 판매량 数量 销量 次数 件数 signups sold conversions purchases opens bounces unsubscribes
  wh kwh mwh verbrauch consommation consumo impr conv installs sent quantité quantite cantidad unidades
  =covers =admissions =discharges =litres =liters =calls =tickets =emails =chats =leads =bookings =appointments =deliveries =shipments =complaints =incidents =enquiries =events footfall trans =transactions
  quantidade quantità aantal количество -menge -anzahl
# Measures that a table is usually about, the first list before money and the second after it.
headline: close closing schlusskurs 종가 收盘 終値
notable: >-
  attendance price wage salary income value score rating satisfaction nps index temperature temp duration weight
  preis wert gehalt temperatur 가격 점수 온도 价格 评分 温度 価格 気温
held_money: mrr arr aum balance kontostand saldo solde 잔액 残高 余额
recurring: mrr arr
salary: salary wage pay compensation gehalt jahresgehalt salaire salario salário sueldo 연봉 급여 給与 年収 工资 年薪
to_date: lifetime ltv clv cumulative spent paid sales orders purchases donated ytd bonus severance arrears unpaid deposit
regular: monthly annual annualized annualised yearly subscription membership monatlich mensuel mensual mensal 월 月額
# What can leave, the date on which it does, and a date that may be that or only a term's end.
member: >-
  customer client subscriber subscription member membership account user employee staff tenant policy kunde kunden mitglied
  supporter donor giver patron worker mitarbeiter abonné adhérent salarié cliente socio empleado assinante funcionário 고객 회원 직원 顧客 会員 社員 客户 会员 员工
leaving_date: >-
  leaving left leave leaver exit termination terminated term separation resignation churn churned cancel cancelled canceled
  cancellation lapse lapsed unsubscribed austritt austrittsdatum kündigung kündigungsdatum gekündigt sortie départ résiliation baja
  salida cancelación desligamento demissão saída cancelamento 퇴사 해지 탈퇴 退職 解約 退会 离职 流失
ending: end ended ende enddatum fin fim 종료 終了 结束
trial: trial probation maternity parental sick annual promo discount probezeit essai prueba
# A table of quotes, the day on which a deal was decided, and an amount that is weighted by its chance.
offer: quote quotation proposal bid tender estimate angebot angebote devis cotización cotação proposta 견적 입찰 見積 报价
closing_date: >-
  close closed closing closedate decision decided abschluss abschlussdatum geschlossen clôture cierre fechamento 마감 종료
  完了 受注日 成交
interval: interval frequency cycle per basis period term type intervall rhythmus fréquence frecuencia periodicidad 주기 周期
deal: deal opportunity opp pipeline lead chance affaire oportunidad negocio 영업 商談 案件 商机
# What is won or lost in a table with one of these is no deal.
game: odds stake opponent bet
# Words that add nothing to the name of a flag such as Churn.
flag_filler: is has flag label value yn the company customer employee
winning_date: won accepted awarded signed placed order auftrag auftragsdatum gewonnen signature commande 수주 受注
dues: rent dues cuota beitrag miete loyer cotisation alquiler mensalidade 회비 会費 会费
# A date on which something happened, and a later one on which it became known.
occurred: loss occurred occurrence incident accident onset schadentag schadendatum sinistre siniestro
reported: reported notified notification meldedatum gemeldet déclaration
by_chance: expected weighted forecast gewichtet pondéré ponderado 기대 期待
churn: churned gekündigt résilié 해지 解約 流失
# A condition under which the table's subject was measured.
weather: outdoor outside ambient weather außen aussen außentemperatur extérieure exterior 외기 外気 室外
secondary: prev previous last old imputed subtotal list asking market estimated est refunded msrp expected
# What is charged on top of an amount, unless the name only says whether the amount includes it.
side_charge: >-
  freight shipping postage delivery handling carriage tax taxes vat gst duty duties customs fee surcharge tip
  toll commission fracht frachtkosten versand versandkosten lieferkosten porto steuer steuern steuerbetrag
  -steuer mwst ust zoll gebühr gebühren gebuehr -gebühr -gebühren zuschlag trinkgeld provision fret port
  livraison frais taxe tva impôt douane pourboire flete envío envio portes impuesto iva comisión comision
  recargo propina frete imposto icms comissão comissao gorjeta spedizione imposta tasse commissione btw
  verzendkosten kargo kdv доставк ндс налог комисси 배송비 배송료 운임 운송비 택배비 세금 세액 부가세 관세 수수료 运费 邮费 配送费 手续费
  服务费 佣金 税 送料 運賃 手数料
with_charge: >-
  incl including inc excl excluding ex with without after before pre net inkl exkl ohne mit nach vor hors avec
  sans con sin com sem incluido 포함 제외 세전 세후 税込 税抜 込み 含税 未税 税前 税后 含运费
outcome: >-
  returned return refunded churn churned survived converted cancelled canceled default fraud won success late
  clicked target outcome retoure storniert 반품 취소 이탈 退货 取消 流失 返品 解約 attrition exited readmitted defaulted
  claimed renewed responded escalated breached approved delayed passed died abandoned kündigung gekündigt résilié abandono
grouping: >-
  category segment region channel department type class group state country plan tier kategorie kanal gruppe
  land 카테고리 분류 지역 채널 类别 地区 渠道 カテゴリ 地域 catégorie région categoría categoria región regiao região canal pays
  país
entity: >-
  product customer client item sku account supplier vendor store brand user produkt kunde artikel 상품 제품 고객 产品
  商品 客户 製品 顧客 employee member patient student produit producto produto cliente

# Words that tell a level of a pivot table, beside those of `grouping`, `entity` and `period`, from a column of flags.
row_group: >-
  division dept team unit bu branch office site location area zone territory district continent county province city
  town market sector industry family line section function company organisation organization centre center plant
  warehouse school faculty project program programme portfolio fund campaign manager rep salesperson year fy season
  subcategory subregion bereich abteilung sparte standort filiale werk gebiet bezirk stadt ort bundesland branche firma
  projekt kostenstelle jahr -bereich -gruppe -kategorie département agence secteur famille groupe ville société projet
  année división departamento área zona sucursal provincia ciudad familia grupo empresa proyecto año divisão filial
  setor estado cidade família projeto ano 부서 부문 본부 지점 사업 도시 국가 연도 部門 部署 事業 支店 分類 都道府県 年度 部门 区域 省份 城市 国家 分类 年份
flag_column: >-
  flag flagged mark marker check checked review reviewed urgent priority status action alert attention todo done ok info
  hinweis kennzeichen markierung geprüft erledigt marque vérifié statut marcado revisado aviso 확인 표시 確認 フラグ 标记 确认
flag: >-
  x y n yes no ok true false urgent asap important checked check done todo tbc tbd pending late overdue hold review
  reviewed verified approved flag flagged query disputed missing duplicate see ja nein dringend eilig wichtig geprüft prüfen
  erledigt offen oui non vérifié fait sí urgente revisado pendiente sim não verificado pendente 긴급 확인 완료 至急 確認 済 紧急 已核

# Words that the traps go by.
averaged: >-
  avg average mean median rate ratio pct percent percentage ctr durchschnitt quote prozent taux moyenne
  pourcentage tasa promedio porcentaje taxa média percentual tasso 평균 비율 율 률 平均 率 比例 割合 =conversion cvr roas
  adr revpar cpc cpm cpa aov arpu oran
base: >-
  n count visits visitors sessions sent impressions views clicks respondents responses population students
  employees users customers calls attempts trials sample size leads orders besuche besucher anzahl einwohner
  visites visiteurs visitas sesiones 방문 인구 건수 訪問 访问 人口 件数 recipients delivered
# An average position in search results is that of these.
shown: impressions impr impressionen
stock: >-
  hand onhand stock inventory balance headcount outstanding backlog population aum mrr arr subscribers
  followers fte bestand lagerbestand kontostand saldo einwohner solde effectif inventaire existencias
  inventario estoque giacenza voorraad остаток 재고 잔액 잔고 인구 在庫 残高 人口 库存 余额 warehouse stok zapas magazzino
  employed unemployed workforce claimants odometer -bestand -zählerstand
running: >-
  cumulative cum cumul running ytd mtd qtd kumuliert cumulé acumulado acumulada 누적 누계 累計 累计 cumule cumulée
# Counts of different people, which don't add up.
audience: users visitors reach besucher visiteurs usuarios
population: population einwohner 인구 人口
# What has a balance of its own, beside those of `entity`.
holder: >-
  loan policy subscription contract mortgage card borrower darlehen kredit vertrag konto prêt contrat compte préstamo
  cuenta empréstimo conta 대출 계좌 口座 账户
snapshot: snapshot extract asof valuation stichtag 기준일 基準日
held: amount shares seats licences licenses holdings anteile
dial: odometer kilometerstand tachostand kilométrage kilometraje odômetro
# Beside one of these, or of `record`, hours and a value add up.
booked: >-
  worked billable billed logged booked overtime net gross line invoice contract transaction po quotation
# What is used up, covered or lost row by row. A distance from or to somewhere is a trait.
used_up: downtime distance driven travelled traveled consumed consumption stillstand fahrleistung
consumable: fuel diesel petrol gas water electricity energy material
used: used usage issued dispensed
time_span: =days =hours hrs =shifts =minutes mins
time_off: away lost absent absence sick missed off
placing: from to between
hours: =hours hrs stunden arbeitsstunden heures horas
supplier: vendor supplier lieferant fournisseur proveedor fornecedor 공급업체 仕入先 供应商
sale: sale sold customer client buyer verkauf kunde vente venta cliente venda 판매 고객 販売 顧客 销售 客户
survey: nps survey respondent questionnaire poll sampling umfrage befragter enquête sondage encuesta pesquisa 설문 응답자 回答者 问卷
weight: weight wt wgt gewicht gewichtung poids pondération peso ponderación 가중치 ウエイト 权重
weighting: final design post sample calibrated raked
tally: number count size =nights =days =weeks =years =times people persons children visits trips anzahl nombre número
one_way: =receipts =payments deposits withdrawals inflow outflow einzahlungen auszahlungen
answer: >-
  q satisfaction rating score nps agree agreement likelihood recommend likert csat zufriedenheit bewertung note
  satisfacción satisfação 만족도 満足度 满意度
promoter: nps recommend weiterempfehlung weiterempfehlen empfehlen recommander recomendar recomendaría 추천 推奨 推荐
# A part, and the whole of which it is usually given as a share.
mark: mark score point punkte nota 점수 点数 得分
possible: out possible max maximum available 만점 満点 满分
spoilt: >-
  scrap scrapped defect defective reject rejected waste ausschuss rebut défaut merma defecto refugo 불량 不良 废品 次品
sound: good ok accepted passed gut bon bueno bom 양품 良品
made: >-
  produced production output made manufactured inspected tested total produziert gesamt produit producido produzido 생산
  生産 产量
# Counted anew each day.
daily: present attended absent attendance
movement: >-
  new sold added received change delta inflow outflow lost gained movement growth neu zugang abgang nouveaux nuevos
  novos 신규 변동 新規 増減 新增
status: status state zustand statut état estado stato durum 상태 状態 ステータス 状态
# What a table's rows may be: time off, a claim of money or hours, or a purchase.
absence: absence absences leave holiday vacation pto abwesenheit urlaub congé ausencia 휴가 休暇
claimed: expense reimbursement timesheet overtime spesen
purchase: order payment transaction bestellung commande pedido 주문 注文 订单
line_table: line item detail position lineitem orderline positionen ligne línea 明細 明细
undoing: refund refunded return returned cancellation chargeback retoure retouren retour devolución devoluciones 반품 환불 返品 退货
row_kind: type kind category typ art belegart tipo 구분 区分 类型
duration: duration length dauer durée duración duração 기간 日数
reason: reason grund motif motivo 사유 理由 原因
rejection: rejection reject rejected absage absagegrund ablehnung refus rechazo
paying: pay paid check cheque zahltag
owed: due outstanding owed unpaid
period: month week quarter period periode période monat woche quartal mois semaine mes semana trimestre 월 주 분기 月 週 周
# As whole names, the parts of a date.
year_part: year yr jahr année annee año ano anno jaar 연도 년도 년 年
month_part: month mo mon monat mois mes mês mese maand 월 月
day_part: day tag jour día dia giorno dag 일 日
week: week woche semaine semana 주 週 周
quarter: quarter quartal trimestre 분기
vague: qty quantity count units items menge anzahl quantité cantidad quantidade 수량 数量
product: product item article sku plan track service part artículo artigo produkt artikel produit producto produto 상품 제품 商品 产品
id: id ids uid uuid guid key code ref reference nummer kennung código codigo número numéro 번호 코드 아이디 编号 番号
line: line lineno position pos seq sequence zeile ligne línea linha 행 行
price: >-
  price pvp preis einzelpreis prix precio preço prezzo 단가 가격 単価 价格 单价 -preis
pieces: qty quantity units menge stück quantité cantidad quantidade 수량 数量
discount: discount rabatt remise descuento desconto 할인 割引 折扣
currency: currency wkz ccy curr währung waehrung devise monnaie moneda divisa moeda valuta валюта 통화 通貨 货币 币种
converted: base home reporting converted functional fx exchange kurs umgerechnet 환산 換算
unit: unit uom einheit unité unidad unidade 단위 単位 单位
indicator: indicator metric measure variable element parameter sensor series kpi kennzahl indicateur indicador 지표 指標 指标
value: value obs wert valeur valor valore 값 値 值
direction: >-
  debit credit dr cr dc drcr direction sign flow side soll haben sh richtung sens débit crédit sentido débito
  입출금 차대 貸借 入出金 借贷 收支
card: card funding payment method tender karte zahlung zahlungsart carte paiement tarjeta pago cartão pagamento 결제 支払 支付
ledger: payee counterparty balance account narrative memo empfänger konto verwendungszweck libellé 적요 摘要
void: >-
  void deletion löschkennzeichen voided cancelled canceled cancel deleted storno storniert annulé annulée anulado cancelado 취소 キャンセル 取消
start: >-
  start started begin open opened created order ordered purchase purchased hire hired admission admitted checkin pickup
  submitted beginn bestelldatum eröffnet début ouverture commande inicio apertura pedido início 시작 주문 開始 注文 开始
end: >-
  end ended close closed resolved completed finished ship shipped delivered delivery termination discharge discharged
  checkout dropoff processed ende lieferdatum geschlossen fin clôture livraison cierre entrega fim 종료 배송 終了 配送 结束
planned: planned due expected estimated est promised target required geplant prévu previsto 예정 予定 预计
# Tables, columns and labels of what is meant to happen, which don't show how far the data reaches.
intended: >-
  budget budgeted plan planned forecast target goal quota projection projected outlook schedule scheduled calendar
  soll ziel ziele planung prognose objectif prévision presupuesto previsión objetivo meta orçamento orçado previsão
  예산 계획 목표 予算 計画 目標 見込 预算 计划 目标 预测

# Words that tell which columns a title's unit is for.
accounts: >-
  income earnings ebit ebitda ebt cogs opex capex tax taxes vat rent salary salaries wage payroll depreciation interest
  assets liabilities equity debt cash loss funding einnahmen aufwand ertrag ergebnis miete steuern résultat loyer
counting: >-
  number no nr num n headcount fte staff employee people persons shares transactions growth days hours
  mitarbeiter nombre effectif número 인원 人数
# These leave a name's meaning as it is: "Revenue FY24 actual" is a revenue.
version: >-
  q h fy py cy ly ytd mtd qtd month quarter period week this current actual budget plan forecast prior net ist soll monat
  neto líquido 년 월 年 月
# The versions of a figure that are compared: what happened, an amount that was planned, and any other aim.
actual: actual ist réel réalisé real realizado 실적 実績 实际
budget: budget budgeted plan planned quota soll presupuesto orçamento orçado 예산 계획 予算 計画 预算 计划
target: target goal forecast ziel prognose objectif prévision objetivo previsión meta previsão 목표 目標 見込 目标 预测
versus: vs versus var variance change growth diff
all_figures: >-
  all figure amount value number data unit currency note alle angaben beträge werte zahlen einheit währung tous les
  montant chiffre valeur unité devise todo importe cifra valores unidad moneda unidade moeda 단위 금액 単位 金額 单位 金额
linking: in en em is are given shown stated expressed reported presented sind sont exprimés expresados
# A title with one of these says its unit of only some rows.
singling_out: >-
  excl exclude excluded excluding except without not over under above below from than to per ohne außer über unter
  hors sauf sin excepto sem exceto
excepting: except unless außer sauf excepto salvo exceto

# Words in the lines of a profit and loss statement.
income_line: >-
  income revenue turnover -umsatz -umsätze -erlös -erlöse -ertrag -erträge -einnahmen recettes ventes affaires ingresos
  ventas receita vendas 매출 수익 수입 売上 収益 収入 收入
cost_line: >-
  cost expense expenditure overhead opex cogs payroll salaries wages depreciation amortisation amortization purchases
  spend spending -kosten -aufwand -aufwendungen -ausgaben gehälter löhne abschreibungen wareneinsatz dépense coût achats salaires gasto
  coste costo sueldos despesa custo salários 원가 비용 급여 인건비 관리비 原価 費用 経費 人件費 管理費 給与 成本 费用 支出 工资
# Usually costs, though a landlord earns rent.
likely_cost: >-
  rent travel utilities insurance advertising materials tax taxes commission miete personal material steuern loyer charges
  alquiler aluguel 임차료 家賃 租金
# Usually income, though a company gives donations.
likely_income: >-
  dues membership grant donation contributions legacies sponsorship fundraising tuition received earned receipts
  spenden zuschüsse mitgliedsbeiträge dons subventions cotisations donaciones subvenciones doações 후원금 보조금 寄付 補助金 捐赠
# Costs where no line reads as income. Beside income they tell nothing, since a company may sell them.
usual_cost: >-
  marketing software hardware equipment freight shipping postage legal audit accounting professional training recruitment
  office supplies stationery printing telephone phone internet it hosting cloud repairs maintenance cleaning security
  electricity gas water fuel vehicle meals entertainment benefits pension staff contractor consultant premises facilities
  bank subscriptions charitable contingency sundry miscellaneous misc other werbung reisen büro versicherungen
# As a whole label, these say which side a row is on in any table.
bare_side: >-
  income revenue turnover cost expense expenditure overhead opex cogs umsatz erlöse ertrag erträge einnahme einnahmen kosten
  aufwand aufwendungen ausgabe ausgaben recette dépense coût ingreso gasto coste costo receita despesa custo 매출 수익 수입 비용
  지출 売上 収益 収入 費用 経費 支出 收入 成本 费用
# What the rows of a list of individual records are, by the name of the table or of its id.
record: >-
  order claim deal expense opportunity booking purchase task ticket bestellung bestellungen auftrag aufträge spesen commande
  pedido 주문 注文 订单
# With one of these, a line may overlap with others, go against its kind, or belong to the balance sheet.
unclear_line: >-
  total net gross return refund discount deferred accrued prepaid payable receivable recovered recharged per percent
  unit growth change ratio rate margin average index share gesamt summe netto brutto 합계 合計 合计
# Words in the lines of a balance sheet, and of a roll-forward from one balance to the next.
asset_line: >-
  asset cash bank receivable debtors inventory inventories stock prepaid prepayments equipment property goodwill
  accumulated aktiva -vermögen forderungen vorräte kasse actif créances trésorerie activo ativo caja caixa 자산 資産 资产
claim_line: >-
  liability liabilities payable creditors accruals retained passiva verbindlichkeiten rückstellungen passif dettes pasivo
  passivo 부채 負債 负债
# These are kinds of investment or of payment too.
likely_claim: >-
  loan borrowings debt overdraft accrued deferred provisions equity capital reserves -kapital capitaux patrimonio
  patrimônio 자본 純資産 权益
moving_line: >-
  change increase decrease movement flow purchase proceeds repayment payment paid receipts received issued issues
  additions disposals sold expenditure fee charges interest zugang zugänge abgang abgänge
opening_line: opening beginning anfangsbestand anfangssaldo eröffnungssaldo 기초 期首 期初
closing_line: closing ending endbestand endsaldo schlussbestand schlusssaldo 기말 期末
# Only beside what is held do these name a balance.
likely_opening: start starting initial initiale inicial ouverture début
likely_closing: end final finale clôture fin
held_line: cash bank loan funds reserves debt equity receivables payables -bestand -saldo trésorerie caja efectivo caixa 현금 現金 现金
end_filler: at of the and in on period month quarter year week equivalents total net value units qty quantity de la en période
accumulated: accumulated retained
trial_balance: trial tb saldenliste susa balancete 시산표 試算表 试算
department: department dept team division function centre center abteilung kostenstelle bereich département departamento 부서 部門 部门
statement_column: account line nominal gl ledger konto position compte poste cuenta conta 계정 科目
