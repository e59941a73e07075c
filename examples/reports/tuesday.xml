<testsuite name="shop">
  <testcase classname="shop.Cart" name="adds" time="1.3"/>
  <testcase classname="shop.Cart" name="totals" time="2.6"><failure/></testcase>
  <testcase classname="shop.Checkout" name="pays" time="14.1"/>
  <testcase classname="shop.Checkout" name="refunds" time="9.1"/>
  <testcase classname="shop.Search" name="finds" time="6.1"/>
  <testcase classname="shop.Search" name="suggests" time="4.1"/>
  <testcase classname="shop.Login" name="expires" time="12.1"/>
</testsuite>
