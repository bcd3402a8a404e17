# Model-written. A capable model gave these replies from the requests alone, on example_notebooks/data.
# The Validator's came from a second model that saw only its own requests. They are unedited.
# `about` is the step that a Coder was given, or the first result that a Validator was.
- role: coordinator
  tool: route
  arguments:
    kind: report
    language: en
    text: Where to grow and what to stop
- role: planner
  tool: submit_plan
  arguments:
    title: Where to grow and what to stop
    language: en
    steps:
    - name: overview
      title: Headline totals and data limits
      task: Total revenue, date range, missing values and duplicates of orders.
      recipe:
        name: overview
        table: orders
        columns:
          measure: revenue
          date: order_date
    - name: growth
      title: Where sales are growing and shrinking
      task: For 2025 (January 2026 is partial), compute net revenue (revenue of orders not returned) by month, and
        H2 against H1 by region, channel, category and product. Separate seasonal peaks from sustained shifts and
        find when any shift began. This shows where to invest.
      skill: time-series
    - name: discounts
      title: Do discounts pay?
      task: For 2025, compute the cost of discounts (quantity * unit_price - revenue) by discount_pct, channel and
        month. Compare quantity, order value and return rate of discounted and full-price orders, with intervals.
        This decides whether to stop discounts.
    - name: returns
      title: Where returns cost money
      task: For 2025, compute return rate and returned revenue by channel, category, product, region and channel
        x category, with group sizes and intervals. Identify the pockets to fix or stop.
    - name: customers
      title: Which customers are worth growing
      task: Join orders of 2025 to customers; compute net revenue (not returned) per customer, order frequency and
        order value by segment (missing as Unknown) and age_group. Count customers who never ordered or lapsed (no
        order in the last 90 days of 2025). This shows whom to target.
    - name: opportunities
      title: What the moves are worth
      task: Using the earlier results, size the three to five best grow and stop moves in EUR of annual net revenue
        on a 2025 base, without overlap. State each assumption and give a low and high case; there is no cost data.
      depends_on:
      - 2
      - 3
      - 4
      - 5
- role: planner
  tool: submit_plan
  arguments:
    title: Where to grow and what to stop
    language: en
    steps:
    - name: overview
      title: Headline totals and data limits
      task: Total revenue, date range, missing values and duplicates of orders.
      recipe:
        name: overview
        table: orders
        columns:
          measure: revenue
          date: order_date
    - name: growth
      title: Where sales are growing and shrinking
      task: For 2025 (January 2026 is partial), compute net revenue (revenue of orders not returned) by month, and
        H2 against H1 by region, channel, category and product. Separate seasonal peaks from sustained shifts and
        find when any shift began. This shows where to invest.
      skill: time-series
    - name: discounts
      title: Do discounts pay?
      task: For 2025, compute the cost of discounts (quantity * unit_price - revenue) by discount_pct, channel and
        month. Compare quantity, order value and return rate of discounted and full-price orders, with intervals.
        This decides whether to stop discounts.
    - name: returns
      title: Where returns cost money
      task: For 2025, compute return rate and returned revenue by channel, category, product, region and channel
        x category, with group sizes and intervals. Identify the pockets to fix or stop.
    - name: customers
      title: Which customers are worth growing
      task: Join orders of 2025 to customers; compute net revenue (not returned) per customer, order frequency and
        order value by segment (missing as Unknown) and age_group. Count customers who never ordered or lapsed (no
        order in the last 90 days of 2025). This shows whom to target.
    - name: category_months
      title: How categories move through the year
      task: For 2025, chart monthly net revenue (orders not returned) by category. Record each category's peak and
        low month and its November-December share. This informs stock and campaign timing.
    - name: opportunities
      title: What the moves are worth
      task: Using the earlier results, size the three to five best grow and stop moves in EUR of annual net revenue
        on a 2025 base, without overlap. State each assumption and give a low and high case; there is no cost data.
      depends_on:
      - 2
      - 3
      - 4
      - 5
      - 6
- role: coder
  about: Where returns cost money
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      from scipy.stats import binomtest
      o=kit.load("orders")
      o=o[o.order_date.dt.year==2025].copy()
      o["rr"]=o.revenue*o.returned
      for by in (["channel"],["category"],["product"],["region"],["channel","category"]):
          t=o.groupby(by,observed=True).agg(orders=("returned","size"),returns=("returned","sum"),returned_revenue=("rr","sum"))
          t["return_rate"]=100*t.returns/t.orders
          ci=[binomtest(int(k),int(n)).proportion_ci(method="wilson") for k,n in zip(t.returns,t.orders)]
          t["low"]=[100*c.low for c in ci]; t["high"]=[100*c.high for c in ci]
          kit.record("returns_by_"+"_".join(by),t,f"Orders dated 2025 by {' and '.join(by)}: orders = rows; returns = sum of returned; returned_revenue = sum of revenue where returned = 1; return_rate = 100*returns/orders; low, high = its 95% Wilson interval in %.",unit={"orders":"orders","returns":"orders","returned_revenue":"EUR","return_rate":"%","low":"%","high":"%"},importance="high" if by[0]=="channel" else "medium")
      kit.record("returned_revenue_2025",o.rr.sum(),"Sum of revenue of orders dated 2025 with returned = 1.","EUR")
      kit.chart("return_rates","returns_by_channel_category","Return rate by channel and category",kind="heatmap",y="return_rate")
      kit.note("Return reasons and handling costs are not in the data.")
- role: coder
  about: Where sales are growing and shrinking
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      o=kit.load("orders")
      o=o[o.order_date.dt.year==2025].copy()
      o["net"]=o.revenue*(1-o.returned)
      o["month"]=o.order_date.dt.strftime("%Y-%m")
      m=o.order_date.dt.month
      B="Orders dated 2025; net = revenue*(1-returned). "
      kit.record("net_revenue_2025",o.net.sum(),B+"Sum of net.","EUR","high")
      kit.record("monthly_net",o.groupby("month").net.sum(),B+"Sum of net by month (YYYY-MM).","EUR")
      o["h1_daily"]=o.net*(m<=6)/181
      o["h2_daily"]=o.net*(m>6)/184
      o["jul_oct_daily"]=o.net*m.between(7,10)/123
      for by in ["region","channel","category","product"]:
          t=o.groupby(by,observed=True).agg(orders=("net","size"),net=("net","sum"),h1_daily=("h1_daily","sum"),h2_daily=("h2_daily","sum"),jul_oct_daily=("jul_oct_daily","sum"))
          kit.record("growth_by_"+by,t,B+f"By {by}: orders = all rows; net = sum; h1_daily = January-June net/181; h2_daily = July-December net/184; jul_oct_daily = July-October net/123.",unit={"orders":"orders","net":"EUR","h1_daily":"EUR/day","h2_daily":"EUR/day","jul_oct_daily":"EUR/day"},importance="high" if by in("region","channel") else "medium")
      for by in ["region","channel"]:
          kit.record("monthly_"+by,o.groupby(["month",by],observed=True).net.sum(),B+f"Sum of net by month (YYYY-MM) and {by}.","EUR")
          kit.chart("monthly_"+by,"monthly_"+by,f"Monthly net revenue by {by}",kind="line")
      kit.note("One year cannot separate season from trend; July-October is shown to exclude the holiday peak. Partial January 2026 is left out.")
- role: coder
  about: Do discounts pay?
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      from scipy import stats
      o=kit.load("orders")
      o=o[o.order_date.dt.year==2025].copy()
      o["cost"]=o.quantity*o.unit_price-o.revenue
      o["month"]=o.order_date.dt.strftime("%Y-%m")
      o["return_pct"]=100*o.returned
      B="Orders dated 2025; cost = quantity*unit_price - revenue. "
      kit.record("discount_cost",o.cost.sum(),B+"Sum of cost.","EUR","high")
      for by in ["discount_pct","channel","month"]:
          t=o.groupby(by,observed=True).agg(orders=("cost","size"),cost=("cost","sum"),mean_quantity=("quantity","mean"),order_value=("revenue","mean"))
          kit.record("discounts_by_"+by,t,B+f"By {by}{' (YYYY-MM)' if by=='month' else ''}: orders = rows; cost = sum; mean_quantity = mean quantity; order_value = mean revenue.",unit={"orders":"orders","cost":"EUR","mean_quantity":"items","order_value":"EUR"})
      rows={}
      for c in ["quantity","revenue","return_pct"]:
          a,b=o.loc[o.discount_pct>0,c].astype(float),o.loc[o.discount_pct==0,c].astype(float)
          ci=stats.ttest_ind(a,b,equal_var=False).confidence_interval()
          rows[c]=dict(discounted=a.mean(),full_price=b.mean(),low=ci.low,high=ci.high)
      kit.record("discount_comparison",pd.DataFrame(rows).T.rename_axis("measure"),"Orders dated 2025. Per measure (quantity, revenue, return_pct = 100*returned): discounted = mean where discount_pct > 0; full_price = mean where it is 0; low, high = 95% Welch interval of discounted minus full_price.",importance="high")
      kit.chart("discount_quantity","discounts_by_discount_pct","Items per order by discount level",y="mean_quantity")
      kit.note("Discounts were not randomised; the data cannot show whether they brought in orders that would not otherwise be placed.")
- role: coder
  about: How categories move through the year
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      o=kit.load("orders")
      o=o[o.order_date.dt.year==2025].copy()
      o["net"]=o.revenue*(1-o.returned)
      o["month"]=o.order_date.dt.strftime("%Y-%m")
      B="Orders dated 2025; net = revenue*(1-returned); months as YYYY-MM. "
      s=kit.record("category_monthly",o.groupby(["month","category"],observed=True).net.sum(),B+"Sum of net by month and category.","EUR")
      w=s.unstack()
      t=pd.DataFrame({"peak_month":w.idxmax(),"low_month":w.idxmin(),"nov_dec_share":100*w.loc[["2025-11","2025-12"]].sum()/w.sum()})
      kit.record("category_seasons",t,B+"By category: peak_month, low_month = month of highest, lowest summed net (earliest on ties); nov_dec_share = 100*November-December net/year's net.",unit={"nov_dec_share":"%"},importance="high")
      kit.chart("category_monthly","category_monthly","Monthly net revenue by category",kind="line")
- role: coder
  about: Which customers are worth growing
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      o=kit.load("orders")
      o=o[o.order_date.dt.year==2025].copy()
      o["net"]=o.revenue*(1-o.returned)
      g=o.groupby("customer_id").agg(orders=("net","size"),net=("net","sum"),last=("order_date","max"))
      c=kit.load("customers").join(g,on="customer_id")
      c["segment"]=c.segment.astype(object).fillna("Unknown")
      c[["orders","net"]]=c[["orders","net"]].fillna(0)
      c["never"]=(c.orders==0).astype(int)
      c["lapsed"]=(c["last"]<pd.Timestamp("2025-10-03")).astype(int)
      kit.derive("customer_year",c.drop(columns=["last","joined"]),"One row per customer in customers, with age_group and segment (missing = Unknown). From orders dated 2025: orders = count, net = sum of revenue*(1-returned), both 0 if none; never = 1 if no orders; lapsed = 1 if has orders and the last is before 2025-10-03; else 0.")
      for by in ["segment","age_group"]:
          t=c.groupby(by,observed=True).agg(customers=("net","size"),net=("net","sum"),net_per_customer=("net","mean"),frequency=("orders","mean"),never=("never","sum"),lapsed=("lapsed","sum"))
          t["net_per_order"]=t.net_per_customer/t.frequency
          kit.record("customers_by_"+by,t,f"customer_year by {by}: customers = rows; net, never, lapsed = sums; net_per_customer = mean net; frequency = mean orders; net_per_order = net_per_customer/frequency.",unit={"customers":"customers","net":"EUR","net_per_customer":"EUR","frequency":"orders","never":"customers","lapsed":"customers","net_per_order":"EUR"},importance="high" if by=="segment" else "medium")
      kit.chart("segment_value","customers_by_segment","Net revenue per customer by segment",y="net_per_customer")
- role: validator
  about: returns_by_channel
  tool: submit_checks
  arguments:
    checks:
    - name: returns_by_channel
      also:
      - returns_by_category
      - returns_by_product
      - returns_by_region
      - returns_by_channel_category
      python: |-
        import pandas as pd, numpy as np
        from scipy.stats import norm
        def check(load):
            o=load('orders')
            o=o[pd.to_datetime(o.order_date).dt.year==2025].copy()
            o['rr']=o.revenue.where(o.returned==1,0)
            z=norm.ppf(.975)
            out={}
            for k in (['channel'],['category'],['product'],['region'],['channel','category']):
                g=o.groupby(k,observed=True).agg(orders=('returned','size'),returns=('returned','sum'),returned_revenue=('rr','sum')).reset_index()
                n=g['orders'].astype(float); p=g['returns'].astype(float)/n
                h=z*np.sqrt(p*(1-p)/n+z*z/(4*n*n)); c=p+z*z/(2*n); d=1+z*z/n
                g['return_rate']=100*p; g['low']=100*(c-h)/d; g['high']=100*(c+h)/d
                out['returns_by_'+'_'.join(k)]=g
            return out
    - name: returned_revenue_2025
      sql: SELECT sum(revenue) FROM orders WHERE year(order_date)=2025 AND returned=1
- role: validator
  about: net_revenue_2025
  tool: submit_checks
  arguments:
    checks:
    - name: net_revenue_2025
      also:
      - monthly_net
      - growth_by_region
      - growth_by_channel
      - growth_by_category
      - growth_by_product
      - monthly_region
      - monthly_channel
      python: |-
        import pandas as pd
        def check(load):
            o=load('orders'); o['d']=pd.to_datetime(o.order_date)
            o=o[o.d.dt.year==2025].copy()
            o['net']=o.revenue*(1-o.returned); o['month']=o.d.dt.strftime('%Y-%m'); m=o.d.dt.month
            o['a']=o.net.where(m<=6,0)/181; o['b']=o.net.where(m>=7,0)/184; o['c']=o.net.where(m.between(7,10),0)/123
            out={'net_revenue_2025':float(o.net.sum()),'monthly_net':o.groupby('month').net.sum().reset_index()}
            for k in ['region','channel','category','product']:
                out['growth_by_'+k]=o.groupby(k,observed=True).agg(orders=('net','size'),net=('net','sum'),h1_daily=('a','sum'),h2_daily=('b','sum'),jul_oct_daily=('c','sum')).reset_index()
            for k in ['region','channel']:
                out['monthly_'+k]=o.groupby(['month',k],observed=True).net.sum().reset_index()
            return out
- role: validator
  about: discount_cost
  tool: submit_checks
  arguments:
    checks:
    - name: discount_cost
      also:
      - discounts_by_discount_pct
      - discounts_by_channel
      - discounts_by_month
      - discount_comparison
      python: |-
        import pandas as pd, numpy as np
        from scipy import stats
        def check(load):
            o=load('orders'); o['d']=pd.to_datetime(o.order_date)
            o=o[o.d.dt.year==2025].copy()
            o['cost']=o.quantity*o.unit_price-o.revenue; o['month']=o.d.dt.strftime('%Y-%m'); o['return_pct']=100*o.returned
            out={'discount_cost':float(o.cost.sum())}
            for k in ['discount_pct','channel','month']:
                out['discounts_by_'+k]=o.groupby(k,observed=True).agg(orders=('cost','size'),cost=('cost','sum'),mean_quantity=('quantity','mean'),order_value=('revenue','mean')).reset_index()
            r=[]
            for m in ['quantity','revenue','return_pct']:
                a=o.loc[o.discount_pct>0,m].dropna().astype(float); b=o.loc[o.discount_pct==0,m].dropna().astype(float)
                u=a.var()/len(a); v=b.var()/len(b); df=(u+v)**2/(u*u/(len(a)-1)+v*v/(len(b)-1))
                h=stats.t.ppf(.975,df)*np.sqrt(u+v); d=a.mean()-b.mean()
                r.append((m,a.mean(),b.mean(),d-h,d+h))
            out['discount_comparison']=pd.DataFrame(r,columns=['measure','discounted','full_price','low','high'])
            return out
- role: validator
  about: category_monthly
  tool: submit_checks
  arguments:
    checks:
    - name: category_monthly
      sql: SELECT strftime(order_date,'%Y-%m') AS month, category, sum(revenue*(1-returned)) AS net FROM orders
        WHERE year(order_date)=2025 GROUP BY 1,2
    - name: category_seasons
      sql: SELECT category, first(month ORDER BY net DESC, month) AS peak_month, first(month ORDER BY net, month)
        AS low_month, 100*sum(CASE WHEN month>='2025-11' THEN net ELSE 0 END)/sum(net) AS nov_dec_share FROM category_monthly
        GROUP BY 1
- role: validator
  about: customer_year
  tool: submit_checks
  arguments:
    checks:
    - name: customer_year
      sql: SELECT c.customer_id, coalesce(c.segment,'Unknown') AS segment, c.age_group, count(o.customer_id) AS
        orders, coalesce(sum(o.revenue*(1-o.returned)),0) AS net, (count(o.customer_id)=0)::INT AS never, CASE WHEN
        max(o.order_date)<DATE '2025-10-03' THEN 1 ELSE 0 END AS lapsed FROM customers c LEFT JOIN orders o ON o.customer_id=c.customer_id
        AND year(o.order_date)=2025 GROUP BY 1,2,3
    - name: customers_by_segment
      sql: SELECT segment, count(*) AS customers, sum(net) AS net, avg(net) AS net_per_customer, avg(orders) AS
        frequency, sum(never) AS never, sum(lapsed) AS lapsed, avg(net)/avg(orders) AS net_per_order FROM customer_year
        GROUP BY 1
    - name: customers_by_age_group
      sql: SELECT age_group, count(*) AS customers, sum(net) AS net, avg(net) AS net_per_customer, avg(orders) AS
        frequency, sum(never) AS never, sum(lapsed) AS lapsed, avg(net)/avg(orders) AS net_per_order FROM customer_year
        GROUP BY 1
- role: coder
  about: What the moves are worth
  tool: write_and_execute
  arguments:
    code: |-
      import pandas as pd
      o=kit.load("orders"); o=o[o.order_date.dt.year==2025]
      c=kit.load("customer_year")
      A={"lost_low":(10,"Discounted orders lost when discounts end, low case"),"lost_high":(0,"Discounted orders lost when discounts end, high case"),"gap_low":(50,"Marketplace return gap closed, low case"),"gap_high":(100,"Marketplace return gap closed, high case"),"cafe_low":(10,"Growth in café accounts, low case"),"cafe_high":(25,"Growth in café accounts, high case"),"win_low":(10,"Lapsed customers won back, low case"),"win_high":(25,"Lapsed customers won back, high case")}
      for k,(v,d) in A.items(): kit.assume(k,v,d,"%")
      d=o[(o.discount_pct>0)&(o.returned==0)]
      L=(d.quantity*d.unit_price).sum(); R=d.revenue.sum()
      mp=o.channel=="Marketplace"
      gap=o[mp].returned.mean()-o[~mp].returned.mean()
      M=o[mp&(o.discount_pct==0)].revenue.sum()*gap
      t=pd.DataFrame({s:{"End discounts":L*(1-A["lost_"+s][0]/100)-R,"Cut Marketplace returns":M*A["gap_"+s][0]/100,"Add cafés":c[c.segment=="Café"].net.sum()*A["cafe_"+s][0]/100,"Win back lapsed":c[c.lapsed==1].net.sum()*A["win_"+s][0]/100} for s in("low","high")}).rename_axis("move")
      kit.record("moves",t,"Orders dated 2025. Columns low, high use the assumptions with that suffix, as fractions. 'End discounts' = sum(quantity*unit_price)*(1 - {lost_low} or {lost_high}) - sum(revenue), over unreturned orders with discount_pct > 0. 'Cut Marketplace returns' = revenue of Marketplace orders with discount_pct = 0 * (mean returned of all Marketplace orders - that of all other orders) * {gap_low} or {gap_high}. 'Add cafés' = customer_year net sum for segment Café * {cafe_low} or {cafe_high}. 'Win back lapsed' = customer_year net sum where lapsed = 1 * {win_low} or {win_high}.",unit={"low":"EUR","high":"EUR"},importance="high")
      kit.record("moves_total",t.sum().rename_axis("case").rename("gain"),"Sum of moves per column (case low, high).","EUR","high")
      kit.record("discount_break_even",100*(1-R/L),"Unreturned orders dated 2025 with discount_pct > 0: 100*(1 - sum(revenue)/sum(quantity*unit_price)); the share that may be lost before ending discounts costs revenue.","%")
      kit.chart("moves","moves","Annual net revenue gain by move",y=["low","high"])
      kit.note("Scenarios are revenue, not profit. The returns move counts only full-price orders, to avoid overlap with discounts. Many lapsed customers may be infrequent buyers who return anyway.")
- role: validator
  about: moves
  tool: submit_checks
  arguments:
    checks:
    - name: moves
      sql: WITH o AS (SELECT * FROM orders WHERE year(order_date)=2025), d AS (SELECT sum(quantity*unit_price) l,
        sum(revenue) r FROM o WHERE returned=0 AND discount_pct>0), m AS (SELECT sum(revenue) FILTER (WHERE channel='Marketplace'
        AND discount_pct=0)*(avg(returned) FILTER (WHERE channel='Marketplace')-avg(returned) FILTER (WHERE channel<>'Marketplace'))
        x FROM o), c AS (SELECT sum(net) FILTER (WHERE segment='Café') a, sum(net) FILTER (WHERE lapsed=1) b FROM
        customer_year) SELECT 'End discounts' AS "move", l*(1-(SELECT value FROM lost_low)/100.0)-r AS low, l*(1-(SELECT
        value FROM lost_high)/100.0)-r AS high FROM d UNION ALL SELECT 'Cut Marketplace returns', x*(SELECT value
        FROM gap_low)/100.0, x*(SELECT value FROM gap_high)/100.0 FROM m UNION ALL SELECT 'Add cafés', a*(SELECT
        value FROM cafe_low)/100.0, a*(SELECT value FROM cafe_high)/100.0 FROM c UNION ALL SELECT 'Win back lapsed',
        b*(SELECT value FROM win_low)/100.0, b*(SELECT value FROM win_high)/100.0 FROM c
    - name: moves_total
      sql: SELECT 'low' AS "case", sum(low) AS gain FROM moves UNION ALL SELECT 'high', sum(high) FROM moves
    - name: discount_break_even
      sql: SELECT 100*(1-sum(revenue)/sum(quantity*unit_price)) FROM orders WHERE year(order_date)=2025 AND returned=0
        AND discount_pct>0
- role: supervisor
  tool: add_steps
  arguments:
    steps: []
- role: reporter
  tool: submit_report
  arguments:
    markdown: |-
      # Grow in the North and with cafés; test an end to discounts

      ## Summary
      Net revenue, after discounts and returns, was {{net_revenue_2025}} in {{label("2025")}}. The North and café customers are the places to invest; discounts and Marketplace returns are the leaks. The moves sized below could add {{moves_total["low"].gain}} to {{moves_total["high"].gain}} a year, on stated assumptions.

      - **Back the North.** Its daily net revenue rose {{change(growth_by_region["North"].h2_daily, growth_by_region["North"].h1_daily)}} from January–June to July–December {{check(growth_by_region["North"].h2_daily > growth_by_region["North"].h1_daily)}}.
      - **Recruit cafés.** A café brings {{customers_by_segment["Café"].net_per_customer}} a year, a household {{customers_by_segment["Household"].net_per_customer}}.
      - **Test stopping discounts.** They cost {{discount_cost}}, with no visible gain in basket size.
      - **Fix Marketplace returns.** {{returns_by_channel["Marketplace"].return_rate}} of its orders come back, against {{returns_by_channel["Web shop"].return_rate}} in the web shop.

      ## The North is gaining ground
      The North went from {{growth_by_region["North"].h1_daily}} in January–June to {{growth_by_region["North"].h2_daily}} in July–December. It already stood at {{growth_by_region["North"].jul_oct_daily}} in July–October, before the holidays. The East went from {{growth_by_region["East"].h1_daily}} to {{growth_by_region["East"].h2_daily}}.

      {{chart(monthly_region)}} Monthly net revenue by region.

      ## Cafés place larger orders {{check(customers_by_segment["Café"].net_per_order == max(customers_by_segment.net_per_order))}}
      A café order nets {{customers_by_segment["Café"].net_per_order}}, a household order {{customers_by_segment["Household"].net_per_order}}. Cafés are {{share(customers_by_segment["Café"].customers, sum(customers_by_segment.customers))}} of customers and {{share(customers_by_segment["Café"].net, net_revenue_2025)}} of net revenue. The group is small, at {{customers_by_segment["Café"].customers}}.

      Across segments, {{sum(customers_by_segment.lapsed)}} bought during the year but not after {{label("2025-10-02")}}.

      {{chart(segment_value)}} Net revenue per registered customer, by segment.

      ## Gift sets depend on the holidays
      November and December bring {{category_seasons["Gift sets"].nov_dec_share}} of the year's gift set revenue, against {{category_seasons["Black tea"].nov_dec_share}} for black tea. Gift sets peak in {{category_seasons["Gift sets"].peak_month}}, green tea in {{category_seasons["Green tea"].peak_month}} and teaware in {{category_seasons["Teaware"].peak_month}}.

      {{chart(category_monthly)}} Monthly net revenue by category.

      ## Discounts show no gain in basket size
      Discounted orders hold {{discount_comparison["quantity"].discounted}} items on average and full-price orders {{discount_comparison["quantity"].full_price}}; the confidence interval of the difference includes no change {{check(discount_comparison["quantity"].low < 0 and discount_comparison["quantity"].high > 0)}}. Discounts may still attract orders. Ending them breaks even on revenue if {{discount_break_even}} of discounted orders are lost.

      {{chart(discount_quantity)}} Items per order by discount level.

      ## Returns are a Marketplace problem
      Marketplace returns took back {{returns_by_channel["Marketplace"].returned_revenue}}, or {{share(returns_by_channel["Marketplace"].returned_revenue, returned_revenue_2025)}} of returned revenue. Category return rates lie between {{min(returns_by_category.return_rate)}} and {{max(returns_by_category.return_rate)}}, which gives no reason to drop a category. Marketplace still nets {{growth_by_channel["Marketplace"].net}}, so repair it before considering an exit.

      {{chart(return_rates)}} Return rate by channel and category; single cells rest on small groups.

      ## What to do
      1. **Withhold discounts from a random group of customers**, and end them if the loss of orders stays under break-even. The scenarios assume a loss of {{lost_high}} to {{lost_low}}.
      2. **Recruit cafés**, aiming to add {{cafe_low}} to {{cafe_high}} to the accounts.
      3. **Contact lapsed customers**, aiming to win back {{win_low}} to {{win_high}}.
      4. **Collect Marketplace return reasons**, aiming to close {{gap_low}} to {{gap_high}} of the gap to other channels.
      5. **Find out what is working in the North**, and stock gift sets ahead of November. These are not sized.

      {{chart(moves)}} Annual net revenue gain by move, in the low and high scenarios.

      ## Limits of the data
      - There are no costs: gains are revenue, not profit, and rest on assumptions.
      - A single year cannot separate season from trend. The partial month {{label("2026-01")}} is left out.
      - Discounts were not randomised, and return reasons are not recorded.
      - Lapsed customers may be infrequent buyers who would come back anyway.
      - The segment is unknown for {{customers_by_segment["Unknown"].customers}}.
- role: auditor
  tool: submit_findings
  arguments:
    findings: []
- role: coordinator
  tool: route
  arguments:
    kind: question
    language: en
    text: Segment behind the North's growth
    builds_on:
    - 2
- role: coder
  about: Segment behind the North's growth
  tool: write_and_execute
  arguments:
    code: |-
      o=kit.load("orders")
      o=o[(o.order_date.dt.year==2025)&(o.region=="North")].merge(kit.load("customers"),on="customer_id",how="left")
      o["segment"]=o.segment.astype(object).fillna("Unknown")
      net=o.revenue*(1-o.returned); h1=o.order_date.dt.month<=6
      o["h1"]=net*h1/181; o["h2"]=net*~h1/184
      t=o.groupby("segment").agg(orders=("h1","size"),h1_daily=("h1","sum"),h2_daily=("h2","sum"))
      g=t.h2_daily-t.h1_daily
      t["growth_share"]=100*g/g.sum()
      kit.record("north_segments",t,"North orders dated 2025, left-joined to customers, by segment (missing = Unknown); net = revenue*(1-returned). orders = rows; h1_daily = January-June net/181; h2_daily = July-December net/184; growth_share = 100*(h2_daily - h1_daily)/its sum over segments.",unit={"orders":"orders","h1_daily":"EUR/day","h2_daily":"EUR/day","growth_share":"%"},importance="high")
      kit.chart("north_segments","north_segments","Daily net revenue in the North by segment",y=["h1_daily","h2_daily"],labels={"h1_daily":"January-June","h2_daily":"July-December"})
      kit.note("July-December includes the holiday peak.")
- role: validator
  about: north_segments
  tool: submit_checks
  arguments:
    checks:
    - name: north_segments
      sql: WITH g AS (SELECT coalesce(c.segment,'Unknown') AS segment, count(*) AS orders, sum(CASE WHEN month(order_date)<=6
        THEN revenue*(1-returned) ELSE 0 END)/181 AS h1_daily, sum(CASE WHEN month(order_date)>6 THEN revenue*(1-returned)
        ELSE 0 END)/184 AS h2_daily FROM orders o LEFT JOIN customers c USING (customer_id) WHERE region='North'
        AND year(order_date)=2025 GROUP BY 1) SELECT *, 100*(h2_daily-h1_daily)/sum(h2_daily-h1_daily) OVER () AS
        growth_share FROM g
- role: reporter
  tool: submit_report
  arguments:
    markdown: |-
      The {{top(north_segments.growth_share)}} segment contributed the most, with {{max(north_segments.growth_share)}} of the North's gain in daily net revenue from January–June to July–December {{label("2025")}}, followed by {{top(north_segments.growth_share, 2)}} with {{north_segments[top(north_segments.growth_share, 2)].growth_share}}. Every segment grew {{check(all(north_segments.h2_daily > north_segments.h1_daily))}}, cafés by {{change(north_segments["Café"].h2_daily, north_segments["Café"].h1_daily)}} and households by {{change(north_segments["Household"].h2_daily, north_segments["Household"].h1_daily)}}. The café figure rests on {{north_segments["Café"].orders}}, and July–December includes the holidays.

      {{chart(north_segments)}} Daily net revenue in the North by segment.
