# Labels in cells that tell what their rows are. A comma parts them, and case and accents don't count.

# Whole labels, or their first or last word, that stand for all the other labels.
total: >-
  total, totals, grand total, subtotal, all, overall, world, worldwide, global, national, nationwide, both sexes, gesamt,
  insgesamt, summe, alle, welt, ensemble, tous, toutes, monde, todos, todas, mundo, totale, tutti, totaal, razem, toplam,
  итого, всего, 합계, 전체, 총계, 전국, 세계, 合計, 総計, 全体, 全国, 世界, 合计, 总计, 全部
# Words in the names of groups of countries, beside the continents and regions that CLDR names.
bloc: income, oecd, eu, euro area, european union, g7, g20, asean, countries
# The start of a word in a label, as in "Cancelled by customer".
void: >-
  void, cancel, annul, anul, deleted, storn, ungültig, geannuleerd, vervallen, iptal, отмен, makuler, peruutettu
void_anywhere: 취소, 무효, キャンセル, 取消, 無効, 作废
negation: not, n't, n’t, non, "no", nicht, un, sin, não, 미, 未
# Void too, but only beside a label that says that money came in.
unpaid: >-
  test, draft, refunded, failed, declined, rejected, expired, erstattet, fehlgeschlagen, remboursé, échoué, refusé,
  reembolsado, fallido, rechazado, recusado, 실패, 失敗, 失败
# Of a call, visit or test that didn't take place.
not_held: >-
  abandoned, missed, no answer, unanswered, not answered, busy, no show, no-show, did not attend, dna, absent, not attempted,
  cancelled, canceled, not taken, not rated, unrated, dnf, dns, abgebrochen, verpasst, abwesend, abandonné, manqué, abandonada, perdida, ausente,
  부재중, 결석, 欠席, 未接, 缺席
done: completed, complete, shipped, delivered, fulfilled, posted, booked, geliefert, livré, entregado, 배송완료
paid: paid, succeeded, successful, success, captured, settled, bezahlt, payé, pagado, pago, 결제완료, 支払済み, 已支付
# Beside one of these, "cancelled" is a customer who has left, and their past amounts stand.
ongoing: active, aktiv, actif, activo, ativo, 활성, 有効, 有效
# Like those, statuses that last until something ends them.
lasting: current, employed, subscribed, enrolled, live, in force, performing
# Whole labels of a record that has yet to end, and words in those of one that has.
in_progress: >-
  open, new, pending, in progress, in-progress, processing, in process, on hold, waiting, awaiting, assigned, submitted,
  in review, under review, pending approval, awaiting approval, awaiting payment, sent, unpaid, outstanding, due, overdue,
  past due, partially paid, partially received, ordered, on order, backordered, in transit, scheduled, confirmed, reserved, prospecting,
  qualification, proposal, negotiation, offen, neu, in bearbeitung, ausstehend, überfällig, ouvert, nouveau, en cours,
  en attente, abierto, nuevo, pendiente, en curso, en proceso, aberto, novo, pendente, em andamento, 진행중, 진행 중, 대기,
  접수, 처리중, 対応中, 処理中, 保留, 未対応, 未完了, 进行中, 处理中, 待处理
ended: >-
  closed, won, lost, resolved, solved, done, completed, complete, finished, delivered, received, paid, settled, approved,
  rejected, denied, declined, hired, withdrawn, converted, disqualified, cancelled, canceled, geschlossen, gewonnen, verloren,
  erledigt, abgeschlossen, bezahlt, geliefert, genehmigt, abgelehnt, fermé, clos, gagné, perdu, résolu, terminé, payé, livré,
  cerrado, cerrada, ganado, ganada, perdido, perdida, resuelto, pagado, entregado, fechado, ganho, resolvido, concluído, pago,
  entregue, 완료, 종료, 해결, 수주, 실주, 完了, 解決, 受注, 失注, 已完成, 已关闭, 已解决, 赢单, 输单
# Words in the statuses of a deal or an application that came off, of a deal that didn't, and of a customer who has left.
won: won, hired, converted, gewonnen, eingestellt, gagné, embauché, ganado, ganada, contratado, ganho, 수주, 受注, 赢单
lost: lost, verloren, perdu, perdido, perdida, 실주, 失注, 输单
departed: >-
  churn, churned, cancelled, canceled, terminated, lapsed, expired, inactive, left, leaver, resigned, dismissed,
  exited, attrition, gekündigt, ausgeschieden, ausgetreten, inaktiv, résilié, inactif, cancelado, baja, inactivo, inativo,
  desligado, 해지, 퇴사, 解約, 退職, 退会, 流失, 离职
# These mean leaving only as a status, and not beside a word for how people live.
departed_status: former, retired, deceased
way_of_life: never, unemployed, self-employed, homemaker, smoker, smoking, tobacco, alcohol, marital
# The same for a quote or a bid, and for a deal that has ended in any way.
taken_up: placed, accepted, awarded, signed, successful, angenommen, beauftragt, accepté, signé, aceptado, aceito, adjudicado, 수락, 낙찰, 中标
turned_down: >-
  competitor, withdrew, rejected, declined, unsuccessful, expired, abgelehnt, abgelaufen, refusé, expiré, rechazado, recusado, 거절, 却下, 拒绝
competitor: competitor
early_stage: lead, prospect, discovery, demo, qualified, qualify, analysis, evaluation, contract, commit, meeting, contacted
dropped: >-
  closed, disqualified, unqualified, abandoned, dead, no response, no reply, no decision, withdrawn, cancelled, canceled, duplicate, deleted, geschlossen,
  storniert, abandonné, fermé, cerrado, cerrada, fechado, 종료, 終了, 已关闭
moving_out: move out, moved out, auszug
affirmative: "yes, y, true, x, ja, oui, sí, sim, 예, はい, 是"
negative: "no, n, false, nein, non, não, 아니오, いいえ, 否"
debit: >-
  debit, dr, db, soll, belastung, débit, débito, debe, cargo, addebito, af, 차변, 借方, 借
credit: >-
  credit, cr, haben, gutschrift, crédit, crédito, haber, abono, accredito, bij, 대변, 貸方, 贷方, 贷
outgoing: >-
  out, outflow, outgoing, expense, expenses, withdrawal, refund, return, credit note, ausgabe, ausgang, retoure,
  erstattung, dépense, sortie, remboursement, gasto, egreso, salida, reembolso, devolución, despesa, saída, 출금, 지출,
  출고, 환불, 반품, 出金, 支出, 出庫, 返金, 返品, 退款, 出库
incoming: >-
  in, inflow, incoming, income, revenue, deposit, sale, sales, charge, invoice, einnahme, eingang, verkauf, recette,
  entrée, vente, ingreso, entrada, venta, receita, venda, 입금, 수입, 입고, 판매, 入金, 収入, 入庫, 売上, 收入, 销售, 入库
# Pairs of letters, the negative one first.
direction_letters: d/c, s/h, -/+
unit: >-
  kg, g, mg, t, tonne, tonnes, ton, tons, lb, lbs, oz, l, ml, cl, litre, litres, liter, liters, gal, gallon, gallons, m3,
  pcs, pc, piece, pieces, each, ea, box, boxes, case, cases, pallet, pallets, dozen, pack, stk, stück, m, cm, mm, km, mi,
  miles, ft, h, hour, hours, min, minutes, s, seconds, day, days, kwh, mwh, gwh, wh, kb, mb, gb, tb, 개, 박스, 個, 箱, 件,
  bag, bags, drum, drums, roll, rolls, carton, cartons, bottle, bottles, ppm, ppb, psi, rpm, ntu, cfu, bpm, mmhg
# Whole names of columns: of a unit that can only be one of measure, and of what a row measures.
unit_of_measure: >-
  uom, u/m, base uom, valueuom, unit of measure, units of measure, unit of measurement, unitofmeasure, measurement unit,
  measure unit, base unit of measure, maßeinheit, mengeneinheit, basismengeneinheit, unité de mesure, unidad de medida,
  unidade de medida, 측정단위, 측정 단위, 計量単位, 测量单位, 计量单位
measured: >-
  test, test name, testname, test type, test code, analyte, analysis, assay, characteristic, property, determinand,
  substance, pollutant, measurement type, prüfung, prüfmerkmal, merkmal, analyse, essai, paramètre, ensayo, prueba, análisis,
  analito, parámetro, ensaio, exame, análise, 검사항목, 시험항목, 検査項目, 試験項目, 检测项目, 检验项目
# Words in the names of columns: of a figure that could be of anything, and of the bounds that are set for it.
reading: >-
  result, results, reading, measurement, measured, valuenum, ergebnis, messwert, istwert, résultat, mesure, resultado,
  lectura, medición, leitura, medição, 결과, 측정값, 結果, 測定値, 结果, 测量值
bound: >-
  lsl, usl, lcl, ucl, limit, spec, tolerance, nominal, target, min, max, minimum, maximum, low, high, lower, upper, sollwert,
  grenzwert, untergrenze, obergrenze, limite, 하한, 상한, 下限, 上限
# Words, in a label or a column's name, which show that a unit is part of an organisation or a building.
organisation: >-
  business, org, organisational, organizational, operating, hospital, nursing, care, ward, icu, nicu, ccu, emergency, surgery,
  surgical, medical, maternity, cardiology, oncology, retail, wholesale, corporate, consumer, enterprise, services, sales,
  marketing, finance, operations, north, south, east, west, emea, apac, americas, flat, apt, apartment, suite, rental,
  vertrieb, station, wohnung, negocio
# Words in the labels of a warehouse's movements. A whole label counts before any of its words.
stock_in: >-
  receipt, receipts, receive, received, receiving, gr, grn, inbound, inward, incoming, putaway, restock, purchase, purchases,
  customer return, sales return, return from customer, wareneingang, eingang, zugang, lagerzugang, einlagerung, einkauf,
  kundenretoure, entrée, réception, achat, retour client, entrada, ingreso, recepción, compra, devolución de cliente,
  recebimento, devolução de cliente, 입고, 매입, 구매, 入庫, 入荷, 仕入, 受入, 入库, 收货, 采购
stock_out: >-
  issue, issues, issued, gi, outbound, outward, outgoing, shipment, shipped, dispatch, despatch, pick, consumption, consumed,
  usage, scrap, scrapped, write-off, write off, writeoff, waste, damage, damaged, expired, shrinkage, disposal, sale, sales,
  sold, supplier return, vendor return, purchase return, return to supplier, return to vendor, warenausgang, ausgang, abgang,
  lagerabgang, auslagerung, entnahme, verbrauch, verschrottung, ausschuss, schwund, verkauf, lieferantenretoure, sortie,
  expédition, consommation, rebut, casse, vente, retour fournisseur, salida, egreso, despacho, consumo, merma, desecho, baja,
  venta, devolución a proveedor, saída, expedição, refugo, sucata, perda, baixa, venda, devolução ao fornecedor, 출고, 불출,
  폐기, 판매, 出庫, 出荷, 払出, 廃棄, 販売, 出库, 发货, 领料, 报废, 销售
stock_either: >-
  transfer, transfers, adjustment, adjustments, adjust, adj, correction, count, stocktake, opening, move, production, delivery,
  umlagerung, umbuchung, korrektur, inventur, transfert, ajustement, inventaire, traspaso, traslado, transferencia, ajuste,
  inventario, 이동, 조정, 실사, 移動, 振替, 調整, 棚卸, 调拨, 调整, 盘点
undoing: >-
  return, returns, returned, refund, reversal, reversed, cancellation, cancelled, retoure, rückgabe, storno, retour,
  annulation, devolución, anulación, devolução, estorno, 반품, 취소, 返品, 取消, 退货, 冲销
traded: >-
  purchase, purchases, sale, sales, sold, einkauf, verkauf, achat, vente, compra, venta, venda, 매입, 구매, 판매, 仕入, 販売,
  采购, 销售
# Names of a column of such movements, whatever its labels; words that may name one; and words that name none.
movement_type: >-
  movement type, movementtype, movement code, mvt type, mvt, bwart, bewegungsart, type de mouvement, tipo de movimiento,
  tipo de movimento, 수불구분, 입출고구분, 入出庫区分, 移動タイプ, 移动类型, 出入库类型
movement: >-
  movement, transaction, txn, entry, bewegung, buchungsart, vorgang, mouvement, movimiento, movimento, movimentação, 수불,
  입출고, 入出庫, 出入库
# Spans for which a fee or pay is stated.
pay_span: >-
  hour, hourly, day, daily, week, weekly, fortnightly, month, monthly, quarter, quarterly, year, yearly, annual, annually, salary,
  salaried, stunde, stündlich, monat, monatlich, quartal, jahr, jährlich, heure, mois, mensuel, an, annuel, hora, mes, mensual, año,
  anual, mensal, ano, 월, 월간, 연, 연간, 月, 月額, 年, 年額, 時給
passed: pass, passed, bestanden, 합격, 合格
failed: fail, failed, nicht bestanden, 불합격, 不合格
# Money that a payment processor only moves.
moved: withdrawal, payout, bank deposit, currency conversion, auszahlung, abbuchung, retrait, retirada
# Whole labels of documents, in the order in which a sale gets them. The short ones are Sage's.
quote: >-
  quote, quotation, quotation sent, quote sent, estimate, pro forma, proforma, angebot, angebot gesendet, devis, devis envoyé,
  cotización, presupuesto enviado, cotação, 견적, 見積, 报价
order: >-
  order, sales order, sale order, purchase order, auftrag, verkaufsauftrag, auftragsbestätigung, commande, bon de commande,
  pedido, pedido de venta, 주문, 受注, 订单
invoice: >-
  invoice, sales invoice, customer invoice, tax invoice, si, rechnung, ausgangsrechnung, facture, facture client, factura, fatura,
  請求書, 发票
bill: bill, vendor bill, purchase invoice, supplier invoice, pi, eingangsrechnung, facture fournisseur
settlement: >-
  payment, customer payment, bill payment, vendor payment, purchase payment, payment received, sr, pp, zahlung, zahlungseingang,
  paiement, règlement, pago, cobro, pagamento, 입금, 入金, 收款
# Words in the kinds of line on a payslip.
earning: wages, earning, earnings, gross, salary, basic pay, base pay, overtime, bezüge, brutto, brut, devengos, proventos
withheld: tax, taxes, deduction, deductions, withholding, paye, payg, net pay, abzüge, lohnsteuer, retenues, deducciones, descontos
on_cost: superannuation, super, pension, employer, contribution, contributions, benefits, allowance, allowances, bonus
# Of a request for leave or money.
granted: approved, authorised, authorized, genehmigt, approuvé, validé, aprobado, aprovado, 승인, 承認
refused: declined, rejected, denied, refused, withdrawn, abgelehnt, zurückgezogen, refusé, rechazado, recusado, 반려, 却下
stage: stage, step, phase, milestone, étape, etapa
# Two or more of these in a column are versions of one figure.
scenario: >-
  actual, actuals, budget, budgeted, plan, planned, forecast, target, prior year, last year, ist, prognose, vorjahr, réel,
  réalisé, prévision, real, presupuesto, previsión, realizado, orçamento, orçado, 실적, 예산, 계획, 목표, 実績, 予算, 計画,
  見込, 实际, 预算, 计划
# Whole names of columns: of a statement's lines, and of an amount that could be of anything.
accounts: >-
  account, accounts, account name, account description, account title, gl account, ledger account, nominal,
  nominal account, account code, account no, account number, gl code, nominal code, g l account, line item,
  line items, p l line, konto, sachkonto, kontobezeichnung, kontoname, compte, poste, cuenta,
  conta, conto, rekening, 계정, 계정과목, 科目, 勘定科目, 会计科目
any_amount: >-
  amount, value, total, sum, betrag, wert, summe, montant, valeur, importe, monto, valor, importo, bedrag, kwota, 금액, 金額, 金额
# Words, in a label or a column's name, which show that an account is a customer or a supplier.
company: ltd, limited, inc, llc, plc, corp, co, gmbh, ag, kg, sa, sarl, bv, ltda, pty, 주식회사, 株式会社, 有限公司
trade: >-
  customer, client, rep, salesperson, owner, manager, industry, supplier, vendor, quota, target, kunde, lieferant, cliente,
  고객, 거래처, 顧客, 取引先, 客户
month: >-
  jan, feb, mar, apr, may, jun, jul, aug, sep, sept, oct, nov, dec, january, february, march, april, june, july, august,
  september, october, november, december, mär, mrz, mai, okt, dez, januar, februar, märz, juni, juli, oktober, dezember,
  janv, févr, mars, avr, juin, juil, août, janvier, février, avril, juillet, septembre, octobre, novembre, décembre, ene,
  abr, ago, dic, enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre, fev,
  set, out, janeiro, fevereiro, março, maio, junho, julho, setembro, outubro, novembro, dezembro
# Words by which a request says that it means a column as it stands.
a_report: >-
  what stands out, what should we, where should we, where can, recommend, recommendations, insights,
  was fällt auf, was sollten wir, que devons-nous, qué deberíamos, 눈에 띄는, 무엇을 해야,
  a report, the report, report on, management report, monthly report, monthly review, a deck,
  bericht, monatsbericht, un informe, el informe, relatório, rapport mensuel, rédige un rapport,
  보고서, 리포트, レポート, 報告書, 报告
asking_for_a_figure: >-
  which, who, how many, how much, what is the, what was the, what are the, what were the, what share,
  average, total, welche, welcher, welches, wie viel, wie viele, quel, quelle, quels, quelles, combien,
  cuál, cuáles, cuánto, cuántos, cuántas, qual, quais, quanto, quantos, quantas, 얼마, 몇, 어느, いくら, いくつ, どの,
  多少, 哪
about_code: >-
  cell, cells, code, line, lines, script, snippet, function, method, loop, variable, argument, syntax,
  library, python, pandas, sql, query, regex, error, bug, warning, traceback, exception, above, this, here,
  way, write, fix, zelle, zeile, fehler, funktion, oben, cellule, ligne, erreur, fonction, ci-dessus, celda,
  célula, código, línea, linha, erro, función, função, arriba, acima, 셀, 코드, 오류, 에러, 함수, 줄, セル, コード, エラー,
  関数, 单元格, 代码, 错误, 函数
column: >-
  column, columns, field, spalte, colonne, columna, coluna, colonna, kolom, 컬럼, 칼럼, 열의, カラム, 列
operation: >-
  mean, sum, average, median, standard deviation, variance, minimum, maximum, avg, correlation, mittelwert, durchschnitt,
  summe, moyenne, somme, media, promedio, suma, soma, 평균, 합계, 平均, 合計, 总和
