# Words from which the scan derives measures. They match as those of sources/vocabulary.yaml do.

# These three add to that file's lists.
price: unitprice stückpreis
pieces: anzahl quantite unidades quantità 판매량 销量 個数
discount: disc sconto

fraction: pct percent percentage rate prozent taux porcentaje percentual 율 률 率
revenue: >-
  revenue sales amount turnover gmv total subtotal umsatz betrag erlös montant ventes importe ventas ingresos receita
  vendas valor ricavi importo 매출 금액 销售额 金额 收入 売上 金額
# Those of them that can be nothing else, and words that make a bare amount a sale's.
takings: revenue sales turnover gmv umsatz erlös ventes ventas ingresos receita vendas ricavi 매출 销售额 收入 売上
selling: order cogs product bestellung auftrag produkt commande produit pedido producto produto 주문 상품 注文 商品 订单
# An amount with one of these is no revenue.
outlay: spent spend spending expense expenditure ausgaben dépense gasto despesa 지출 支出
# Figures that are set from how far a deal has got.
by_stage: expected weighted probability likelihood wahrscheinlichkeit probabilité probabilidad probabilidade 확률 確度
# How big a job or a stay is, and what is spent to bring in sales.
extent: sq sqft sqm area size capacity census rooms distance beds hours nights labour labor parts reach stunden nächte heures nuits horas noches
promotion: spend spent ad ads advertising marketing promotion media campaign werbung publicité publicidad 광고 広告 广告
# Columns of an order's lines.
of_a_line: line lineitem item product sku variant category artikel produkt produit producto 상품 商品
# What sets a subscription's price, and its other size.
tier: audience plan tier membership package edition tarif paket forfait offre plano 요금제 プラン 套餐
seats: recipient seat licence license lizenzen
# How long a deal has been open, and a member has stayed.
record_age: age
tenure: tenure seniority betriebszugehörigkeit ancienneté antigüedad 근속 勤続 工龄
cost: cost cogs kosten einkaufspreis coût cout coste costo custo 원가 成本 原価
cost_rate: cpc cpm cpa cpl
each: unit item piece
margin: margin profit marge gewinn margen beneficio lucro margem margine utile 이익 마진 利润 利益 粗利
# Amounts that are neither the price nor the cost of what was sold.
side_amount: >-
  expected weighted shipping freight delivery tax vat fee discount refund versand steuer 배송 运费 送料 税
surcharge: shipping tax vat versand steuer 배송 运费 送料 税
status: status outcome result stage disposition ergebnis statut résultat resultado situação esito 상태 결과 状态 结果 状態 結果 ステータス
# A status only if its labels say so.
maybe_status: state estado état stato zustand
# The labels of a status whose rate matters most.
setback: >-
  declined reject rejected denied cancelled canceled failed fail failure returned refunded lost churned late overdue delayed
  defaulted default error void escalated reopened died dead defective show abgelehnt storniert fehlgeschlagen verspätet
  annulé annulée refusé refusée cancelado cancelada rechazado rechazada recusado annullato 취소 반품 거절 실패 取消 退货 拒绝 失败
  キャンセル 返品 却下 失敗
# Outcomes that a table is about even when it also holds revenue.
subject: churn churned attrition exited survived default defaulted fraud target kündigung 이탈 流失 解約
# Flags that a customer, an employee or a loan gains with age, and the dates from which that age counts.
leaving: >-
  churn churned attrition exited left terminated resigned lapsed cancelled canceled default defaulted gekündigt kündigung
  résilié baja 이탈 퇴사 해지 流失 离职 解約 退職
beginning: >-
  move einzug signup sign signed hire hired join joined joining start started since created opened open registered registration enrolled
  enrollment enrolment acquired acquisition activation subscribed inception origination originated issue issued disbursed
  disbursement cohort eintritt eintrittsdatum beginn vertragsbeginn anmeldung erstellt embauche inscription début alta
  ingreso inicio admissão cadastro 가입 입사 시작 注册 入职 开始 入社 登録 開始
# Dates that record bookkeeping, a billing cycle or a birth, and so start or end no span worth measuring.
no_span: current next updated modified changed birth birthdate dob born loaded exported geändert geburtsdatum 수정 更新
# Things whose rows are worth counting one by one, beyond those of the semantics' list.
owner: >-
  manager supervisor agent owner assigned assignee employee rep driver doctor patient teacher student member caller
  vorgesetzter mitarbeiter responsable cliente 담당자 관리자 经理 担当者
# Text that names someone or somewhere, whose words are not searched.
proper: name address street url link author composer adresse nom nombre nome 이름 주소 姓名 地址 氏名 住所
# Words of free text that say nothing alone.
filler: >-
  the and for with not was were are has have had this that from its but our you your their they been will can all any
  after before when into about der die das und ist nicht mit für ein eine von den les des une est pas pour avec los las
  del una con por para que não com uma non per che
